"""Seeded logs long enough for the default model to fit its networks. Times are in seconds."""

from datetime import UTC, datetime
from random import Random

from brute_force import DAY, Row

MONDAY = int(datetime(2015, 10, 5, tzinfo=UTC).timestamp())
HOUR = 3600


def moment(seconds):
    return datetime.fromtimestamp(seconds, UTC)


def wanderers(people=40, days=2, *, copies=1, slot=1):
    """Morning walks between five places. Copies share their starts, but not all of their ends."""
    random, rows = Random(1), []
    for day in range(days):
        for person in range(people):
            start, ap = MONDAY + day * DAY + 9 * HOUR + random.randrange(HOUR), None
            for _ in range(10):
                ap = random.choice([other for other in ["06", "10", "B", "a", "c"] if other != ap])
                length = random.choice([20, 70, 200, 400, 900, 1500]) + random.randrange(30)
                for copy in range(copies):
                    end = start + length - (random.choice([0, 0, 7, 15]) if copy else 0)
                    rows.append(Row(f"u{person}x{copy}", ap, start, end))
                start += length + random.choice([0, 0, 0, 100])
    rows = [r._replace(start=r.start - r.start % slot, end=r.end - r.end % slot) for r in rows]
    return sorted((row for row in rows if row.end > row.start), key=lambda row: row.start)


def known_at(rows, at):
    """Without the later rows, and with other ends for the visits still open."""
    random = Random(2)
    return [
        row._replace(end=at + random.choice([1, 60, 5000])) if row.end > at else row
        for row in rows
        if row.start <= at
    ]


def connected(rows, at):
    return [row.user for row in rows if row.start <= at < row.end]


def stops(user, start, *steps):
    """Rows from (access point, minutes) in turn; None is a gap."""
    rows = []
    for ap, minutes in steps:
        rows += [Row(user, ap, start, start + 60 * minutes)] * (ap is not None)
        start += 60 * minutes
    return rows
