"""What makes a row bad, or no row at all, in any kind of table."""

import numpy as np
import pyarrow as pa

from urmove.common.arrays import Flags
from urmove.common.ids import canonical
from urmove.errors import Notice, Setting
from urmove.files.values import Text
from urmove.sources.words import VALUES

NOT_A_TIME = "is not a date and time like 2015-10-17 16:05:00, between 1980 and 2100"
NO_USER = "it has no user"
PLACEHOLDER = "its user is a placeholder, and no device"


def id_faults(role: str, ids: Text) -> dict[str, Flags]:
    not_text = Notice(f"its {role} is not valid text", "; see {}", Setting("encoding"))
    return {
        f"it has no {role}": ids.is_any_case_of("", *VALUES["no_id"]),
        # Between two stray quotes, it would hold the user ids of the rows that it swallowed.
        f"its {role} runs over several lines; check its quotation marks": ids.matches("\n"),
        not_text: ids.matches("\ufffd"),
        f"its {role} has lost digits as a rounded number": ids.matches(r"^\d([.,]\d+)?[eE]\+\d+$"),
    }


def is_placeholder(users: Text) -> Flags:
    """What equipment writes for a device that it does not know, or may not name."""
    is_nobody = users.is_any_case_of(*VALUES["no_device"])
    if len(suspects := np.flatnonzero(users.matches(r"(?i)^(0[02].?00.?00|ff.?ff|anonymous@)"))):
        some = users.only(suspects)
        some = Text(canonical(some.values), some.index)
        is_nobody[suspects] |= some.is_any(*VALUES["no_device"]) | some.matches("@")
    return is_nobody


def is_filler(cells: list[tuple[pa.Array, str]], key: Text, key_heading: str) -> Flags:
    """Empty rows, and headers repeated where files were joined. `cells` pair with headings."""
    filler = key.is_any("", key_heading)
    suspects = np.flatnonzero(filler)
    for column, heading in cells:
        filler[suspects] &= Text.of(column.take(suspects)).is_any("", heading)
    return filler
