"""How many people there were in each step of time."""

import numpy as np

from urmove.common.arrays import (
    Floats,
    Ints,
    expand,
    factorize,
    group_order,
    pair_key,
    run_starts,
    split_pair_key,
)
from urmove.privacy import Privacy, Users, joint_key
from urmove.store.visits import Visits


def people_by_step(visits: Visits, steps_us: range, keys: Ints, privacy: Privacy) -> Floats | Ints:
    """Count the people in each step, over all places, as `Groups.usable_people`."""
    users = Users.of(visits.user)
    first = ((visits.start_us - steps_us.start) // steps_us.step).clip(0)
    after = ((visits.end_us - 1 - steps_us.start) // steps_us.step + 1).clip(max=len(steps_us))
    if not privacy.blurs:
        return _distinct(users.code, first, after, len(steps_us))
    visit, step = expand(first, (after - first).clip(0))
    step_keys = joint_key(np.array(steps_us))
    cell, pairs = factorize(pair_key(step, visits.place[visit]))
    cell_step, cell_place = split_pair_key(pairs)
    cells = privacy.groups(cell, users[visit], joint_key(step_keys[cell_step], keys[cell_place]))
    counted = cells.counted(cell_step, step_keys)
    return privacy.groups(step[counted], users[visit[counted]], step_keys).usable_people()


def _distinct(user: Ints, first: Ints, after: Ints, steps: int) -> Ints:
    """Count exactly, without listing each visit once for each of its steps."""
    order = group_order(user)
    first, after = first[order], after[order]
    # A user's visits never overlap, so only the step in which the last one ended can repeat.
    first = np.where(run_starts(user[order]), first, np.maximum(first, np.roll(after, 1)))
    return np.cumsum(
        np.bincount(first, minlength=steps + 1) - np.bincount(after, minlength=steps + 1)
    )[:-1]
