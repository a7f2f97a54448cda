"""What the owner is told of the live feed: when its last row came, and that it has gone quiet.

The read-only link is told neither, as the moment at which a row came is one person's.
"""

import time

from urmove.common.clock import MINUTE_US, local_time
from urmove.workspace import Workspace

_LEAST_SILENCE_US = 5 * MINUTE_US


def last_row_came(city: Workspace) -> str:
    """It is by this computer's clock, whatever time the row itself gave."""
    came_us = city.manifest.last_live_us
    if not came_us or not city.scope.has_single_minutes:
        return ""
    came = local_time(came_us, city.timezone)
    return f"The last row came at {came:%H:%M:%S} on {came.day} {came:%B}."


def feed_silence(city: Workspace) -> str:
    """A feed is quiet once its open sessions have timed out. Until then this is empty."""
    manifest = city.manifest
    silence_us = time.time_ns() // 1000 - manifest.last_live_us
    if (came := last_row_came(city)) and silence_us > max(manifest.timeout_us, _LEAST_SILENCE_US):
        return f"The feed has gone quiet. {came}"
    return ""
