"""64-bit keys that name what a figure is about, and stay the same as the workspace grows."""

import numpy as np

from urmove.common.arrays import Ints, distinct_pairs, scramble
from urmove.privacy.groups import Users

EVERYWHERE = np.zeros(1, np.uint64)  # the key of a total over all places


def joint_key(*parts: Ints | int) -> Ints:
    """Make one key of several, such as a flow's of its two places. The parts broadcast."""
    key: Ints = np.zeros(1, np.uint64)
    for part in parts:
        key = scramble(key * np.uint64(31) + np.asarray(part).astype(np.uint64) + np.uint64(1))
    return key


def checksums(group: Ints, users: Users, groups: int) -> Ints:
    """Give each group a number that depends on who is in it, and on nothing else."""
    group, user = distinct_pairs(group, users.code)
    sums = np.zeros(groups, np.uint64)
    np.add.at(sums, group, scramble(users.pseudonym_of_code)[user])
    return sums
