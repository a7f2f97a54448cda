"""Every decision to withhold or to blur a figure."""

from urmove.privacy.groups import ABOUT, WITHHELD, WITHHELD_SHARE, Groups, Users
from urmove.privacy.keys import EVERYWHERE, checksums, joint_key
from urmove.privacy.min_people import Breakdown, Privacy
from urmove.privacy.published import Published
from urmove.privacy.scope import Scope

__all__ = [
    "ABOUT",
    "EVERYWHERE",
    "WITHHELD",
    "WITHHELD_SHARE",
    "Breakdown",
    "Groups",
    "Privacy",
    "Published",
    "Scope",
    "Users",
    "checksums",
    "joint_key",
]
