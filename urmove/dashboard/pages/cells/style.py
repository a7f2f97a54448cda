"""The names and colours that the Cells page's tabs share."""

from urmove.cells import OUTCOMES
from urmove.dashboard.ui.widgets import key
from urmove.output.colours import ARRIVING, DISTINCT, GREY

MODEL_NAMES = {
    "blend": "Blend",
    "routes": "Routes C",
    "routes-reduced": "Routes C\N{PRIME}",
    "f2": "F2",
    "f4": "F4",
}
MODEL_NOTES = {
    "blend": "Weighs routes, recent cells, the time and recent trips.",
    "routes": "Laasonen's: the learnt route most like the history.",
    "routes-reduced": "As C, but it keeps only the times at which trips start.",
    "f2": "A baseline: where the last 2 cells led before.",
    "f4": "A baseline: where the last 4 cells led before.",
}
MODEL_COLOURS = dict(zip(MODEL_NAMES, [*DISTINCT[:2], DISTINCT[6], GREY, DISTINCT[4]], strict=True))
OUTCOME_COLOURS = dict(zip(OUTCOMES, ["#009e73", "#8fd9c0", "#f7c98b", "#d55e00"], strict=True))
BASE_KEY = key("hexagon", ARRIVING, "Base")
TRANSITION_KEY = key("line", GREY, "Transitions", 1.5)
