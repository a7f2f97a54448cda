"""From the demo, any viewer may visit the real sample. Their own address says that they do."""

import threading
from collections.abc import Mapping
from typing import Any

from urmove.common.caches import Memory
from urmove.dashboard.server.workspace_list import readable_manifest
from urmove.dashboard.ui.tour import SAMPLE
from urmove.demo import is_demo
from urmove.demo.sample import sample_workspace
from urmove.workspace import Workspace

_samples: Memory[Workspace] = Memory(4)
_making = threading.Lock()


def is_visiting(home: Workspace, state: Mapping[str, Any]) -> bool:
    """`home` is the workspace that the viewer would get otherwise."""
    return bool(state.get(SAMPLE)) and readable_manifest(home) is not None and is_demo(home)


def visited(home: Workspace, state: Mapping[str, Any]) -> Workspace:
    """The sample is opened with the rights that the viewer has at home."""
    if not is_visiting(home, state):
        return home
    with _making:
        path = sample_workspace()
    return _samples.get((path, type(home).__name__, home.min_people), lambda: home.at(path))
