"""Tiny workspaces, each odd in one way."""

import pandas as pd

import urmove

HOSTILE_NAMES = ["<img src=x onerror=alert(1)>", "<b>bold</b> & =1+1", '"; DROP TABLE visits; --']
HOSTILE_IDS = ["<i>a</i>", "b&page=routes#", 'c"\\']
POSITIONS = [(47.4712, -0.5519), (47.4709, -0.5508), (47.4718, -0.5541)]


def walks(people=8, start="2015-10-17 14:00Z", aps="abc"):
    """Everyone passes every access point in turn, staying three minutes at each."""
    first, stay = pd.Timestamp(start), pd.Timedelta(minutes=3)
    return pd.DataFrame(
        {"user": f"u{person}", "ap": ap, "start": first + step * stay, "duration": 170}
        | {"age": 20 + person, "gender": "F", "language": "fr"}
        for person in range(people)
        for step, ap in enumerate(aps)
    )


def table(aps="abc", **columns):
    lat, lon = zip(*POSITIONS[: len(aps)], strict=True)
    return pd.DataFrame({"ap": list(aps), "lat": lat, "lon": lon} | columns)


def hostile():
    # The day before too, so that the forecast has somewhere to send people.
    log = pd.concat(walks(8, f"2015-10-{day} 14:00Z", HOSTILE_IDS) for day in (16, 17))
    zones = [f"<u>{name}</u>" for name in HOSTILE_NAMES]
    return log, table(HOSTILE_IDS, name=HOSTILE_NAMES, zone=zones)


ODD_CITIES = {
    "withheld": lambda: (walks(people=2), table()),
    "no_positions": lambda: (walks(), None),
    "one_row": lambda: (walks(people=1, aps="a")[["user", "ap", "start"]], table("a")),
    "partly_mapped": lambda: (walks(), table("ab", zone=["Centre", None])),
    "one_position": lambda: (walks(), table(lat=47.47, lon=-0.55, zone="Hall")),
    "long_day": lambda: (walks(start="2015-10-25 00:55Z"), table()),  # 02:00 comes twice
    "short_day": lambda: (walks(start="2016-03-27 00:55Z"), table()),  # 02:00 never comes
    "midnight": lambda: (walks(start="2015-10-17 21:55Z"), table()),
    "hostile": hostile,
}


def make(name, folder):
    log, access_points = ODD_CITIES[name]()
    title = HOSTILE_NAMES[0] if name == "hostile" else name
    return urmove.import_logs(
        folder, log, access_points=access_points, timezone="Europe/Paris", name=title, quiet=True
    )
