"""Small random logs of events and of sightings with a signal. Times are seconds since 1970."""

import pandas as pd
from brute_force import DAY, Row
from random_logs import APS, moment

BEGINNING = 1_451_606_000  # some minutes before a midnight in UTC


def sightings(random):
    """A few devices that several sensors hear at once, at every pace."""
    rows = []
    for user in range(random.randint(1, 4)):
        time, near = BEGINNING, random.sample(APS, 3)
        for _ in range(random.randint(5, 40)):
            time += random.choice([1, 1, 2, 5, 20, 39, 40, 41, 60, 60, 300, 301, 900, 901, 4000])
            near = random.sample(APS, 3) if random.random() < 0.15 else near
            for ap in random.sample(near, random.randint(1, 3)):
                rows.append(
                    Row(f"user{user}", ap, time, signal=random.choice([-41, -60, -60, -63, -85]))
                )
    random.shuffle(rows)
    return rows


def sessions(random):
    """Each device's follow one another, and the last may still be open."""
    rows = []
    for user in range(random.randint(2, 5)):
        time = BEGINNING + random.choice([0, 1, 600])
        for _ in range(random.randint(1, 8)):
            length = random.choice([5, 61, 600, 899, 901, 4000, 3 * DAY])
            rows.append(Row(f"user{user}", random.choice(APS[:3]), time, time + length))
            time += length + random.choice([0, 0, 1, 30, 900, 901, DAY])
        if random.random() < 0.4:
            updated = random.choice([None, time + 600])
            rows.append(Row(f"user{user}", random.choice(APS), time, updated=updated))
    return rows


def events_of(rows, random, *, durations, ids):
    """The sessions as packets: some resent, some with a clock a second or two out, some lost."""
    packets = []
    for number, row in enumerate(rows):
        last = row.end or row.updated or row.start
        updates = [time for time in (row.start + 60, row.start + 2000) if time < last]
        told = [("Start", row.start), *(("Interim-Update", time) for time in updates)]
        told += [("Stop" if row.end else "Interim-Update", last)] if last > row.start else []
        has_start = not (durations and row.end and random.random() < 0.2)
        for event, time in told if has_start else told[1:]:
            error = random.choice([0, 0, 1, -2]) if has_start else 0
            packet = {"time": moment(time), "event": event, "user": row.user, "ap": row.ap}
            if durations:
                packet["duration"] = None if event == "Start" else time - row.start + error
            if ids:
                packet["session id"] = f"s{number}"
            packets += [packet] * random.choice([1, 1, 1, 2])
    random.shuffle(packets)
    return pd.DataFrame(packets)


def chaotic_events(random):
    """Events that no sound equipment would write together."""
    times = [
        BEGINNING
        + random.choice([0, 0, 2000, 2 * DAY, 9 * DAY])
        + random.choice([0, 1, 2, 30, 70, 900, 1000])
        for _ in range(40)
    ]
    return pd.DataFrame(
        {
            "time": moment(time),
            "event": random.choice(["start", "update", "stop"]),
            "user": random.choice("xyz"),
            "ap": random.choice(APS[:3]),
            "duration": random.choice([None, None, 0, 30, time - BEGINNING]),
            "session id": random.choice(["", "", "1", "2"]),
        }
        for time in times
    )
