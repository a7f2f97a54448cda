"""Storing RADIUS accounting packets as live events."""

from collections.abc import Sequence
from itertools import groupby

import pandas as pd
import pyarrow as pa
from cachetools import FIFOCache

from urmove.common.arrays import UNKNOWN
from urmove.common.clock import DAY_US, SECOND_US
from urmove.pipeline.ending import Ending, stops_of_open_sessions
from urmove.pipeline.intake import Intake, Receipt
from urmove.sources.known import knowledge
from urmove.sources.place_ids import PlaceIndex, keys_of
from urmove.sources.radius_packets import Packet, Sender
from urmove.store.transaction import changing
from urmove.workspace import Workspace

# It says which sender serves each access point, so that a restart does not lose whose sessions
# an Accounting-Off ends.
SENDERS_TABLE = "radius/senders"
_REMEMBERED_PACKETS = 100_000
# A sender that states neither a time nor a delay makes each try look this much later, at most.
_RESENDING_S = 60


class Accounting:
    """Adds packets to a workspace. Only one thread may use it."""

    def __init__(self, city: Workspace) -> None:
        self._city = city
        self._intake = Intake(city)
        self._time_of_stored: FIFOCache[bytes, int] = FIFOCache(_REMEMBERED_PACKETS)
        self._sender_of_place: dict[str, Sender] = {}
        with changing(city.path, lambda: None) as change:
            if SENDERS_TABLE in change.tables:
                for row in change.tables[SENDERS_TABLE].to_pylist():
                    ap = row.pop("ap")
                    self._sender_of_place[ap] = Sender(**row)

    def store(self, packets: Sequence[Packet]) -> set[str]:
        """Put all that these packets say on the disk. Give the reasons why any made no row."""
        reasons: set[str] = set()
        said = (packet for packet in packets if packet.status)
        for ends_all, run in groupby(said, lambda packet: packet.status in ("on", "off")):
            news: dict[bytes, int] = {}
            new_packets = []
            for packet in run:
                earlier_s = news.get(packet.digest, self._time_of_stored.get(packet.digest))
                if earlier_s is None or abs(packet.time_s - earlier_s) > _RESENDING_S:
                    news[packet.digest] = packet.time_s
                    new_packets.append(packet)
            if new_packets and ends_all:
                self._end_sessions(new_packets)
            elif new_packets:
                reasons.update(self._add_events(new_packets).rejected["reason"])
            self._time_of_stored.update(news)
        return reasons

    def _add_events(self, packets: list[Packet]) -> Receipt:
        places = _places_of(packets, knowledge(self._city.path, None).places)
        senders = (packet.sender for packet in packets)
        self._note_senders(dict(zip(keys_of(places), senders, strict=True)))
        events = {
            "user": [packet.device for packet in packets],
            "ap": places,
            "time": pd.to_datetime([packet.time_s for packet in packets], unit="s", utc=True),
            "event": [packet.status for packet in packets],
            "duration": pd.array([packet.session_s for packet in packets], "Int64"),
            "session": [packet.session for packet in packets],
        }
        roles = {role: role for role in events}
        return self._intake.add(pd.DataFrame(events), kind="events", columns=roles)

    def _note_senders(self, seen: dict[str, Sender]) -> None:
        known = self._sender_of_place
        if any(not (ap in known and known[ap].is_same(seen[ap])) for ap in seen):
            rows = [{"ap": ap, **sender._asdict()} for ap, sender in (known | seen).items()]
            with changing(self._city.path, lambda: None) as change:
                change.put(SENDERS_TABLE, pa.Table.from_pylist(rows))
            known |= seen

    def _end_sessions(self, packets: list[Packet]) -> None:
        endings = []
        for packet, called in zip(packets, keys_of(p.called for p in packets), strict=True):
            served = [ap for ap, by in self._sender_of_place.items() if by.is_same(packet.sender)]
            # An access point may start one of its networks again, and then it names that one.
            places = [called] if called in served else served
            # Before an Off, the sessions were still running. Before an On, the sender was down.
            silence_us = DAY_US if packet.status == "off" else self._city.manifest.timeout_us
            endings.append(Ending(places, packet.time_s * SECOND_US, silence_us))
        if (stops := stops_of_open_sessions(self._city, endings)) is not None:
            self._intake.add_stored(stops)


def _places_of(packets: list[Packet], listed: PlaceIndex) -> list[str]:
    """An access point that sends for itself may be listed only by its NAS-Identifier."""
    names = list({name for packet in packets for name in (packet.called, packet.sender.identifier)})
    is_listed = dict(zip(names, listed.find(pa.array(names)) != UNKNOWN, strict=True))
    return [
        packet.sender.identifier
        if not packet.called or is_listed[packet.sender.identifier] > is_listed[packet.called]
        else packet.called
        for packet in packets
    ]
