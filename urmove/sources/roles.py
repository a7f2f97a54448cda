"""Which column plays which role, from the names in the header."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from urmove.errors import UrmoveError
from urmove.files.headings import split_heading
from urmove.files.opening import Source

# The first name found wins: a device's address comes before an account that devices may share.
LOG_NAMES = {
    "user": "user callingstationid clientmacaddress clientmac devicemacaddress devicemac "
    "stationmac stamac usermac macclient adressemacclient macaddress macaddr mac hashedmac machash "
    "deviceid device clientid client userid uid username account visitorid visitor personid person "
    "utilisateur idutilisateur identifiantutilisateur usager appareil idappareil adressemac",
    "ap": "ap apid accesspoint accesspointid apmac apmacaddress accesspointmac bssid "
    "calledstationid apname accesspointname hotspot hotspotid hotspotname sensor sensorid borne "
    "idborne bornewifi nomborne nomdelaborne pointdacces pointacces nasidentifier",
    "start": "start starttime startat startedat started starttimestamp startdatetime sessionstart "
    "sessionstarttime acctstarttime associationtime assoctime connectedat connected connecttime "
    "connectiontime login logintime firstseen begin begintime from debut heuredebut heurededebut "
    "heuredeconnexion heureconnexion dateheuredebut debutdesession debutsession datedebut "
    "datededebut connexion timestamp datetime eventtime time ts seenat seen horodatage dateheure "
    "dateetheure heure startdate datedeconnexion dateconnexion date",
    "end": "end endtime endat endedat ended endtimestamp enddatetime sessionend sessionendtime "
    "stop stoptime acctstoptime disassociationtime disassoctime disconnectedat disconnected "
    "disconnecttime disconnectiontime disconnection logout logouttime lastseen to fin heurefin "
    "heuredefin heurededeconnexion dateheurefin findesession finsession datefin datedefin "
    "deconnexion enddate datededeconnexion",
    "duration": "duration sessionduration connectionduration acctsessiontime sessiontime "
    "sessionlength dwell dwelltime duree dureedesession dureesession dureedeconnexion",
    "age": "age userage",
    "birth_year": "birthyear yearofbirth yob born anneedenaissance anneenaissance",
    "gender": "gender sex sexe genre",
    "language": "language lang locale languagecode langue",
    "lat": "aplat aplatitude lat latitude",
    "lon": "aplon aplng aplongitude lon lng long longitude",
}
ACCESS_POINT_NAMES = {
    "ap": "ap apid accesspoint accesspointid apmac bssid macaddress mac id hotspotid sensorid "
    "borne idborne pointdacces apname hotspot sensor identifiant name nom",
    "lat": "lat latitude y northing",
    "lon": "lon lng long longitude x easting",
    "name": "name apname label nom libelle",
    "zone": "zone building district area neighbourhood neighborhood site batiment quartier",
}


@dataclass(frozen=True)
class Roles:
    names: Mapping[str, str]
    needed: list[tuple[str, ...]]  # one role from each tuple
    chosen: Mapping[str, str]  # role -> heading, from the user; "" for no such column
    can_choose: bool = True  # whether --column applies to this table

    def is_heading(self, cell: str) -> bool:
        name, _ = split_heading(cell)
        usual = any(
            name in names.split()
            for role, names in self.names.items()
            if self.chosen.get(role) != ""
        )
        return usual or _fold(cell) in map(_fold, filter(None, self.chosen.values()))

    def guess(self, header: list[str]) -> dict[str, int]:
        """The position in the header of each role that it has."""
        headings = [_fold(heading) for heading in header]
        found = {
            role: headings.index(_fold(heading))
            for role, heading in self.chosen.items()
            if heading and _fold(heading) in headings
        }
        free = ["" if i in found.values() else split_heading(h)[0] for i, h in enumerate(header)]
        for role, usual in self.names.items():
            name = next((name for name in usual.split() if name in free), None)
            if role not in self.chosen and name:
                found[role] = free.index(name)
        if found.keys() >= {"start", "end", "duration"} and free[found["start"]] == "date":
            del found["start"]  # the day of the end, and no time of its own
        return {role: found[role] for role in self.names if role in found}

    def missing(self, found: Mapping[str, int]) -> list[str]:
        return [roles[0] for roles in self.needed if not found.keys() & roles]

    def find(self, source: Source) -> dict[str, int]:
        """As `guess`, but refuses a header that leaves a role missing or in doubt."""
        headings, found = [_fold(heading) for heading in source.header], self.guess(source.header)
        for role, heading in self.chosen.items():
            if heading and role not in found:
                raise UrmoveError(f"{source.name} has no column {heading!r}. {self._list(source)}")
        for role, position in found.items():
            if headings.count(headings[position]) > 1:
                raise UrmoveError(
                    f"{source.name} has two columns named {source.header[position]!r}, "
                    f"so {role} could be either. Rename one."
                )
        if missing := self.missing(found):
            option = f", or point to it with --column {self.option(missing[0])}=NAME"
            raise UrmoveError(
                f"{source.name} has no column for {' or '.join(missing)}. {self._list(source)} "
                f"Rename a column{option * self.can_choose}."
            )
        return found

    def option(self, role: str) -> str:
        """The role's name in --column."""
        return "id" if self.names is ACCESS_POINT_NAMES and role == "ap" else role

    def _list(self, source: Source) -> str:
        # A first line with a time in it is data, and holds a user id that must not be repeated.
        if any(re.search(r"\d{4}|\d[:h]\d|\w\w[:-]\w\w[:-]|\w@\w", h) for h in source.header):
            return "It seems to have no header line."
        return f"Its columns are: {', '.join(source.header)}."


def _fold(heading: str) -> str:
    return heading.strip('"\ufeff \n').casefold()


def split_roles(chosen: Mapping[str, str], *, has_table: bool = True) -> tuple[Roles, Roles]:
    """The roles of a log and of an access point table, whose own `ap` column is role `id`."""
    table_roles = {"id": "ap", "lat": "lat", "lon": "lon", "name": "name", "zone": "zone"}
    for role in chosen.keys() - LOG_NAMES.keys() - table_roles.keys():
        known = ", ".join(LOG_NAMES | table_roles)
        raise UrmoveError(f"{role!r} is not a role. The roles are {known}.")
    in_log = {role: name for role, name in chosen.items() if role in LOG_NAMES}
    if has_table:  # positions then come from the table alone
        in_log |= {"lat": "", "lon": ""}
    in_table = {table_roles[role]: name for role, name in chosen.items() if role in table_roles}
    return (
        Roles(LOG_NAMES, [("user",), ("ap",), ("start", "end")], in_log),
        Roles(ACCESS_POINT_NAMES, [("ap",), ("lat",), ("lon",)], in_table),
    )
