"""The series in published form: making it from a log's cells, and reading it once rows are gone."""

import numpy as np

from urmove.common.arrays import UNKNOWN, Floats, Ints
from urmove.privacy import Privacy, joint_key
from urmove.store.kept import KEPT, KeptDay, month_name, months_of, read_kept_days
from urmove.store.places import Places
from urmove.store.series import SLOTS, Cells, Unit, read_block
from urmove.store.snapshot import Snapshot
from urmove.trends.cells import LogCells


def blurred(cells: Cells, places: Places, privacy: Privacy, *question: object) -> Cells:
    """Give the published figures of these cells, with 0 for few."""
    keys = joint_key(places.keys[cells.place], cells.step)
    groups = privacy.about("series", places.noun, *question).counts(cells.people, cells.who, keys)
    people = groups.usable_people()
    return cells._replace(total=np.fmax(groups.count(cells.total), people), people=people)


def published_month(
    log: LogCells, places: Places, days: Ints, privacy: Privacy
) -> tuple[dict[Unit, Cells], dict[int, KeptDay]]:
    """The cells are the very figures that were published before, so they add nothing to those."""
    slots = days[:, np.newaxis] * SLOTS + np.arange(SLOTS)
    steps: dict[Unit, Ints] = {"hours": slots.ravel(), "days": days}

    def blurred_sums(sums: Floats, unit: Unit, what: str) -> Floats:
        keys = joint_key(steps[unit])
        rule = privacy.about("kept", places.noun, unit, what)
        return np.asarray(
            rule.counts(sums, joint_key(keys, sums.astype(int)), keys).usable_people()
        )

    cells, rest = {}, {}
    for unit, own_steps in steps.items():
        exact = Cells.join(log.read(unit, days))
        exact = exact.pick(np.isin(exact.days(unit), days))
        published = blurred(exact, places, privacy, unit)
        is_shown = published.people > 0
        # The checksum of who was counted must not outlive the rows.
        cells[unit] = published._replace(who=np.zeros_like(exact.who)).pick(is_shown)
        step = np.searchsorted(own_steps, exact.step[~is_shown])
        sums = np.bincount(step, exact.total[~is_shown], len(own_steps))
        rest[unit] = blurred_sums(sums, unit, "rest").reshape(len(days), -1).tolist()
    people = np.array([log.totals_by_day[day] for day in days.tolist()])
    people = blurred_sums(people.ravel(), "hours", "people").reshape(people.shape)
    return cells, {
        day: KeptDay(people[row].tolist(), rest["hours"][row], rest["days"][row][0])
        for row, day in enumerate(days.tolist())
    }


class KeptCells:
    def __init__(self, snapshot: Snapshot, by: str, places: Places) -> None:
        self._tables = snapshot.tables.under(f"{KEPT}{by}/")
        self._places = places
        self.by_day = read_kept_days(self._tables)
        self.days = np.array(list(self.by_day), int)

    def read(self, unit: Unit, days: Ints) -> list[Cells]:
        """Give the cells of those of these days that were kept, and perhaps of others."""
        months = np.unique(months_of(np.intersect1d(days, self.days)))
        parts = (read_block(self._tables, month_name(unit, of), self._places.ids) for of in months)
        return [part.pick(part.place != UNKNOWN) for part in parts]

    def rest(self, unit: Unit, days: Ints) -> Floats:
        """Give the sum of the counts that were too small to keep, in each step of kept days."""
        kept = [self.by_day[day] for day in days.tolist()]
        return np.array([of.rest_of_hours if unit == "hours" else of.rest_of_day for of in kept])
