"""The definitions, read literally in slow plain Python. Times are seconds since 1970.

Nothing here imports urmove, so that the two cannot share a mistake.
"""

import math
import struct
import zlib
from collections import Counter, defaultdict
from datetime import datetime
from itertools import groupby, pairwise
from statistics import mean, median
from typing import NamedTuple
from zoneinfo import ZoneInfo

DAY = 24 * 3600
LONGEST_BREAK = 15 * 60
OFFLINE = "(offline)"
ELSEWHERE = "(elsewhere)"


class Row(NamedTuple):
    user: str
    ap: str
    start: int
    end: int | None = None
    age: int | None = None
    birth_year: int | None = None
    gender: str | None = None
    language: str | None = None
    signal: int | None = None
    updated: int | None = None  # when a row with no end was last known to be there


class Visit(NamedTuple):
    user: str
    ap: str
    start: int
    end: int


class Move(NamedTuple):
    user: str
    origin: str
    destination: str
    time: int


def by_user(items):
    grouped = defaultdict(list)
    for item in sorted(items, key=lambda item: item.start):
        grouped[item.user].append(item)
    return grouped


def accepted(rows):
    return [row for row in rows if row.end is None or row.end >= row.start]


def scrambled(number):
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        number = (number ^ number >> shift) * factor % 2**64
    return number ^ number >> 31


def drawn(aps, time, lot, positions):
    """The lottery: the places in an order that follows the time, and the device's lot among
    them.
    """

    def ticket(ap):
        lon, lat = struct.unpack("2Q", struct.pack("2d", *positions.get(ap, (0, 0))))
        salt = scrambled(time * 10**6)
        where = scrambled(scrambled(lon) ^ lat)
        return scrambled(where ^ salt), scrambled(zlib.crc32(ap.encode()) ^ salt)

    return sorted(aps, key=ticket)[lot % len(aps)]


def lot_of(row):
    return zlib.crc32(row.user.encode()) % 12 if row.end is None else 0


def best_heard(own, positions):
    """A user's rows, with each that has a signal moved to the place that then holds the device."""
    readings, holder, last, placed = defaultdict(dict), None, None, {}
    heard = [row for row in own if row.signal is not None]
    for time in sorted({row.start for row in heard}):
        for row in sorted((r for r in heard if r.start == time), key=lambda r: r.signal):
            readings[row.ap][time] = 10 ** (row.signal / 20)
        scores = {}
        for ap, amplitudes in readings.items():
            *earlier, latest = amplitudes
            ages = [((time - then) / 40, of) for then, of in reversed(amplitudes.items())]
            scores[ap] = sum(of * (1 - age * age) for age, of in ages if age < 1)
            if earlier and time - latest < latest - earlier[-1] <= 300:
                scores[ap] = max(scores[ap], amplitudes[latest])
        best = max(scores.values())
        if holder is None or time - last > LONGEST_BREAK or scores[holder] * 1.3 < best:
            level = [ap for ap in scores if scores[ap] == best]
            holder = drawn(level, time, lot_of(heard[0]), positions)
        placed[time], last = holder, time
    return [row if row.signal is None else row._replace(ap=placed[row.start]) for row in own]


def visits(rows, timeout=900, positions=None):
    """`positions` has the longitude and latitude of each place on the map."""

    def end(row):
        last = (row.updated or row.start) + timeout if row.end is None else row.end
        return max(last, row.start + 1)

    def heard_lately(own, now):
        """The faded count of the earlier starts at that row's place, and the first of them."""
        starts, reach = [], None
        for row in own:
            if row.ap == now.ap and row.start <= now.start:
                if reach is not None and row.start > reach + LONGEST_BREAK:
                    starts = []
                starts.append(row.start)
                reach = max(reach or 0, end(row))
        earlier = sorted({*starts} - {now.start})
        return sum(math.exp((start - now.start) / 300) for start in earlier), starts[0]

    def chosen(own, tied):
        best = min((row.end is None, -end(row)) for row in tied)
        rivals = {row.ap: row for row in tied if (row.end is None, -end(row)) == best}
        if len(rivals) == 1:
            return rivals.popitem()[1]
        heard = {ap: heard_lately(own, row) for ap, row in rivals.items()}
        count, since = max(heard.values())
        level = [ap for ap in heard if heard[ap][0] == count]
        return rivals[drawn(level, since, lot_of(rivals[level[0]]), positions or {})]

    found = []
    for user, own in by_user(accepted(rows)).items():
        own = best_heard(own, positions or {})
        kept = [chosen(own, list(tied)) for _, tied in groupby(own, lambda row: row.start)]
        joined = merged([Visit(user, row.ap, row.start, end(row)) for row in kept])
        found += [a._replace(end=min(a.end, b.start)) for a, b in pairwise(joined)] + joined[-1:]
    return found


def merged(own):
    joined = []
    for visit in own:
        if joined and joined[-1].ap == visit.ap and visit.start <= joined[-1].end:
            joined[-1] = joined[-1]._replace(end=max(joined[-1].end, visit.end))
        else:
            joined.append(visit)
    return joined


def by_zone(visits, zones):
    moved = [visit._replace(ap=zones.get(visit.ap) or visit.ap) for visit in visits]
    return [visit for own in by_user(moved).values() for visit in merged(own)]


def latest(rows, user, value_of):
    stated = [row for row in accepted(rows) if row.user == user and value_of(row) is not None]
    if not stated:
        return None
    return value_of(min(stated, key=lambda row: (-row.start, value_of(row))))


def age(rows, visit, timezone):
    year = datetime.fromtimestamp(visit.start, ZoneInfo(timezone)).year
    stated = latest(rows, visit.user, lambda row: row.birth_year if row.age is None else row.age)
    return year - stated if stated and stated > 1000 else stated


def stats(rows, visits, start, end, timezone="UTC"):
    """Each place's figures, before the privacy rule."""
    inside = [visit for visit in visits if visit.start < end and visit.end > start]
    table = {}
    for ap in {visit.ap for visit in inside}:
        here = [visit for visit in inside if visit.ap == ap]
        last = [own[-1] for own in by_user(here).values()]
        lengths = [min(visit.end - visit.start, DAY) for visit in here]
        ages = [age(rows, visit, timezone) for visit in last]
        known = [years for years in ages if years is not None]
        table[ap] = {
            "people": len(last),
            "visits": len(here),
            "mean_duration_s": mean(lengths),
            "median_duration_s": median(lengths),
            "mean_age": mean(known) if known else None,
            "decades": Counter(None if years is None else min(years // 10, 9) for years in ages),
            "genders": Counter(latest(rows, v.user, lambda row: row.gender) for v in last),
            "languages": Counter(latest(rows, v.user, lambda row: row.language) for v in last),
        }
    return table


def majority(counts, min_people=1):
    stated = {group: people for group, people in counts.items() if group is not None}
    if sum(stated.values()) < min_people:
        return None
    return min(stated, key=lambda group: (-stated[group], group))


def breakdown(counts, groups, min_people):
    """People in each of `groups`, in order, with None for those withheld."""
    small = [group for group in groups if 0 < counts[group] < min_people]
    large = [group for group in groups if counts[group] >= min_people]
    recoverable = len(small) == 1 or (small and all(counts[group] == 1 for group in small))
    if recoverable and large:
        small.append(min(large, key=counts.get))
    return [None if group in small else counts[group] for group in groups]


def without_bounces(own, bounce):
    bounces = {
        visit
        for before, visit, after in zip(own, own[1:], own[2:], strict=False)
        if before.ap == after.ap != visit.ap and after.start - before.end < bounce
    }
    return [visit for visit in own if visit not in bounces]


def trips(visits, bounce=60):
    """Lists of the moves that one user made in a row, with no long break."""
    found = []
    for user, own in by_user(visits).items():
        found.append([])
        for first, second in pairwise(without_bounces(own, bounce)):
            if second.start - first.end > LONGEST_BREAK:
                found.append([])
            elif first.ap != second.ap:
                found[-1].append(Move(user, first.ap, second.ap, second.start))
    return found


def flows(trips, start, end, min_people=1):
    """(origin, destination) -> (moves, people)"""
    users = defaultdict(list)
    for trip in trips:
        for move in trip:
            if start <= move.time < end:
                users[move.origin, move.destination].append(move.user)
    return {
        pair: (len(who), len(set(who)))
        for pair, who in users.items()
        if len(set(who)) >= min_people
    }


def routes(trips, start, end):
    """route -> who travelled all of it"""
    travellers = defaultdict(set)
    for trip in trips:
        for first in range(len(trip)):
            for length in range(1, 5):
                moves = trip[first : first + length]
                stops = (moves[0].origin, *(move.destination for move in moves))
                if len(set(stops)) == len(stops) and all(start <= m.time < end for m in moves):
                    travellers[stops].add(moves[0].user)
    return travellers


def top_routes(trips, start, end, k=5, min_people=1):
    weights = flows(trips, start, end)
    scored = [
        (route, sum(weights[segment][0] for segment in pairwise(route)))
        for route, who in routes(trips, start, end).items()
        if len(who) >= min_people
    ]
    listed, covered = [], set()
    for route, score in sorted(scored, key=lambda pair: (-pair[1], pair[0])):
        segments = set(pairwise(route))
        if len(segments & covered) <= len(segments) / 2:
            listed.append((route, score))
            covered |= segments
    return listed[:k]


def state(visits, user, time):
    holding = [v.ap for v in visits if v.user == user and v.start <= time < v.end]
    return holding[0] if holding else OFFLINE


def with_gaps_filled(visits):
    """Whoever is back within 15 minutes counts as still at the place that they left."""
    filled = []
    for visit in visits:
        later = [v.start for v in visits if v.user == visit.user and v.start > visit.start]
        is_back = later and min(later) - visit.end <= 15 * 60
        filled.append(visit._replace(end=min(later)) if is_back else visit)
    return filled


def hindsight(visits, at, ap):
    """For minutes 1 to 15, state -> probability, by the transitions seen in those minutes."""
    visits = with_gaps_filled(visits)
    users = {visit.user for visit in visits}
    chances, table = {ap: 1.0}, []
    for time in range(at, at + 15 * 60, 60):
        after = defaultdict(float)
        for origin, chance in chances.items():
            here = [user for user in users if state(visits, user, time) == origin]
            if origin == OFFLINE or not here:
                after[origin] += chance
                continue
            for user in here:
                after[state(visits, user, time + 60)] += chance / len(here)
        chances = dict(after)
        table.append(chances)
    return table


def well_supported(visits, at, ap, min_people):
    """For minutes 1 to 15 of `hindsight`, the states that need not be pooled."""
    visits = with_gaps_filled(visits)
    made_by, seen_at = defaultdict(set), defaultdict(set)
    for user in {visit.user for visit in visits}:
        for time in range(at, at + 15 * 60, 60):
            origin = state(visits, user, time)
            if origin != OFFLINE:
                made_by[origin, state(visits, user, time + 60)].add(user)
                seen_at[origin].add(user)
    reached, table = set() if 0 < len(seen_at[ap]) < min_people else {ap}, []
    for _ in range(15):
        reached = reached | {
            b for (a, b), who in made_by.items() if a in reached and len(who) >= min_people
        }
        table.append(reached)
    return table
