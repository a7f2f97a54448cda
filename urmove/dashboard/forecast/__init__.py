"""The Forecast page: one person, the crowd, the backtest, and the study of durations."""

from urmove.dashboard.forecast import backtest, crowd, durations, person
from urmove.dashboard.frames import Scene
from urmove.dashboard.view import View
from urmove.workspace import Workspace

_SCENE_OF = {
    "person": person.scene,
    "crowd": crowd.scene,
    "backtest": backtest.scene,
    "durations": durations.scene,
}


def scene(city: Workspace, view: View) -> Scene:
    return _SCENE_OF[view.subject](city, view)
