"""From events to the stays that their sessions make. See "Events" in docs/definitions.md.

An event's own time is its row's end. Its row's start is when it says that its session began.
"""

import numpy as np
import pandas as pd
lazy from scipy.sparse import coo_array
lazy from scipy.sparse.csgraph import connected_components

from urmove.common.arrays import Flags, Ints, factorize, group_order, pair_key, run_ends, run_starts
from urmove.common.clock import DAY_US, MINUTE_US, NO_TIME, SECOND_US
from urmove.pipeline.placing import Lottery
from urmove.pipeline.stays import LONGEST_BREAK_US, Rows, Stays, pick, reach_so_far_us
from urmove.store.rows import Event

LONGEST_SILENCE_US = 7 * DAY_US  # between two events of one session
CLOCK_ERROR_US = 3 * SECOND_US  # between the starts that one session's events give
_SLACK_US = MINUTE_US  # the same, where a place or a session id already ties the events together


def stays_of_events(events: Rows, whole: Stays, timeout_us: int, lottery: Lottery) -> Stays:
    """A stay for each place of each session. `whole` are the rows that are not events."""
    events, session = _by_session(events, timeout_us, lottery)
    is_news = ~_is_stale(events, session)
    events, session = pick(events, is_news), session[is_news]
    is_first, is_stop, time_us = run_starts(session), _is_stop(events), events.end_us

    # A roam is taken to happen when the new place is first named, as nothing tells it earlier.
    roamed_us = np.where(is_stop & np.roll(is_stop, 1), np.roll(time_us, 1), time_us)
    start_us = np.where(is_first, events.start_us, roamed_us)
    # Such a stop shows a device at its place for just that moment.
    is_lone_stop = is_stop & (start_us == time_us)

    begins = run_starts(session, events.place) | (events.event == Event.START)
    first, last = np.flatnonzero(begins), np.flatnonzero(run_ends(begins))
    start_us, session = start_us[first], session[first]
    is_open = run_ends(is_first)[last] & ~is_stop[last]
    end_us = np.select(
        [is_stop[last], is_open], [time_us[last], time_us[last] + timeout_us], np.roll(start_us, -1)
    ).clip(min=start_us + SECOND_US)
    lot = events.lot[first]
    stays = Stays(events.user[first], events.place[first], start_us, end_us, is_open, lot)
    is_void = _is_replaced(stays, session, whole) | _is_covered(stays, is_lone_stop[first])
    return pick(stays, ~is_void)


def session_extents(events: Rows, timeout_us: int, lottery: Lottery) -> Stays:
    """Each session, over all the time that its events could bear on."""
    events, session = _by_session(events, timeout_us, lottery)
    first = np.flatnonzero(run_starts(session))
    start_us = np.minimum.reduceat(events.start_us, first)
    end_us = np.maximum.reduceat(events.end_us, first) + max(timeout_us, SECOND_US)
    is_open = np.zeros(len(first), bool)
    return Stays(
        events.user[first], events.place[first], start_us, end_us, is_open, events.lot[first]
    )


def _by_session(events: Rows, timeout_us: int, lottery: Lottery) -> tuple[Rows, Ints]:
    """The events with each session's together and in order, and their sessions' numbers."""

    events = _in_order(events, timeout_us, lottery)
    with_id = np.flatnonzero(events.session != 0)
    links = [
        _links(events, _by_place(events), timeout_us),
        _links(
            events, with_id[np.lexsort((events.session[with_id], events.user[with_id]))], timeout_us
        ),
        _links_by_start(events),
    ]
    earlier, later = np.hstack(links)
    graph = coo_array((np.ones(len(later), bool), (earlier, later)), shape=[len(events.user)] * 2)
    session = connected_components(graph, directed=False)[1]
    order = group_order(session)
    return pick(events, order), session[order]


def _in_order(events: Rows, timeout_us: int, lottery: Lottery) -> Rows:
    """By user and time, without repeats. At one time, a stop comes before a start."""

    def ordered(events: Rows, is_late: Flags) -> Rows:
        rank = np.select([is_late, _is_stop(events), events.event == Event.START], [3, 0, 1], 2)
        places = lottery.order_keys(events.place, events.end_us)
        rest = -events.lot, events.session, events.event, events.start_us
        return pick(events, np.lexsort((*rest, *places, rank, events.end_us, events.user)))

    def ends_at_once(events: Rows) -> Flags:
        return np.asarray((events.event == Event.STOP) & (events.start_us == events.end_us))

    events = ordered(events, ends_at_once(events))
    events = pick(events, run_starts(*events[:5], events.session))

    # A stop that closes nothing belongs after a start of the same second.
    by_place = _by_place(events)
    earlier, later = _links(events, by_place, timeout_us)
    is_late = events.event == Event.BARE_STOP
    is_late[later[~_is_stop(events)[earlier]]] = False
    moment = np.empty(len(by_place), np.int64)
    moment[by_place] = np.cumsum(
        run_starts(events.user[by_place], events.place[by_place], events.end_us[by_place])
    )
    is_late &= np.isin(moment, moment[events.event == Event.START])
    return ordered(events, is_late | ends_at_once(events)) if is_late.any() else events


def _by_place(events: Rows) -> Ints:
    return group_order(pair_key(events.user, events.place))


def _is_stop(events: Rows) -> Flags:
    return np.asarray((events.event == Event.STOP) | (events.event == Event.BARE_STOP))


def _says_start(events: Rows) -> Flags:
    return np.asarray(events.event < Event.BARE_UPDATE)


def _links(events: Rows, order: Ints, timeout_us: int) -> Ints:
    """The pairs of neighbours in that order of which the second continues the first's session."""
    first, second = pick(events, order[:-1]), pick(events, order[1:])
    have_ids = (first.session != 0) & (second.session != 0)
    is_alike = np.where(have_ids, first.session == second.session, first.place == second.place)
    waited_us = second.end_us - first.end_us
    continues = np.select(
        [_is_stop(first), second.event == Event.START, _says_start(second)],
        [
            (second.event == Event.BARE_STOP) & (waited_us <= LONGEST_BREAK_US),
            waited_us <= timeout_us,
            second.start_us <= first.start_us + _SLACK_US,
        ],
        True,
    )
    continues &= (first.user == second.user) & is_alike
    continues &= (waited_us >= 0) & (waited_us <= LONGEST_SILENCE_US)
    return np.array([order[:-1][continues], order[1:][continues]])


def _links_by_start(events: Rows) -> Ints:
    """Pairs of one device's events that give the same start, wherever they were."""
    dated = np.flatnonzero(_says_start(events))
    dated = dated[np.lexsort((events.start_us[dated], events.session[dated], events.user[dated]))]
    rows = pick(events, dated)
    begins = run_starts(rows.user, rows.session)
    begins[1:] |= np.diff(rows.start_us) > CLOCK_ERROR_US
    group = np.cumsum(begins, dtype=np.int64)

    # Starts at two places within seconds are two sessions, each with its own place's events.
    is_start = rows.event == Event.START
    started_at = np.unique(pair_key(group[is_start], rows.place[is_start])) >> 32
    is_split = np.bincount(started_at, minlength=len(dated) + 1)[group] > 1
    session = factorize(pair_key(group, np.where(is_split, rows.place, 0)))[0]
    member = np.zeros(len(dated), np.int64)
    member[session] = dated
    return np.array([member[session], dated])


def _is_stale(events: Rows, session: Ints) -> Flags:
    """What comes after a stop and adds nothing to it: an update, or a stop with no duration."""
    is_mark = run_starts(session) | _is_stop(events) | (events.event == Event.START)
    last_mark = np.maximum.accumulate(np.where(is_mark, np.arange(len(session)), 0))
    follows_stop = np.roll(_is_stop(events)[last_mark], 1) & ~run_starts(session)
    return np.asarray(follows_stop & (events.event != Event.START) & (events.event != Event.STOP))


def _is_replaced(stays: Stays, session: Ints, whole: Stays) -> Flags:
    """The stays of open sessions for which a row gives the final end."""
    in_open = np.isin(session, session[stays.is_open])
    if whole.is_open.all() or not in_open.any():
        return np.zeros(len(session), bool)
    is_first = run_starts(session)
    began_us = stays.start_us[is_first][np.cumsum(is_first) - 1]
    opened = pd.DataFrame({"at": pair_key(stays.user, stays.place), "us": began_us, "of": session})
    final = pd.DataFrame({"at": pair_key(whole.user, whole.place), "us": whole.start_us, "end": 1})
    matched = pd.merge_asof(
        opened[in_open].sort_values("us"),
        final[~whole.is_open].sort_values("us"),
        on="us",
        by="at",
        tolerance=CLOCK_ERROR_US,
        direction="nearest",
    )
    return np.isin(session, matched.dropna()["of"])


def _is_covered(stays: Stays, is_lone_stop: Flags) -> Flags:
    """Lone stops that come while the device is in another session: the old place noticed late."""
    order = np.lexsort((is_lone_stop, stays.start_us, stays.user))
    end_us = np.where(is_lone_stop, NO_TIME, stays.end_us)[order]
    reach_us = np.empty_like(end_us)
    reach_us[order] = reach_so_far_us(end_us, run_starts(stays.user[order]))
    return np.asarray(is_lone_stop & (reach_us > stays.start_us))
