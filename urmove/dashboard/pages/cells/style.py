"""The names and colours that the Cells page's tabs share."""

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
    "blend": "urmove’s own: it weighs routes, recent cells, the time and recent trips.",
    "routes": "Laasonen’s: the learnt route most like the recent cells.",
    "routes-reduced": "As C, with less memory: it keeps only the times at which trips start.",
    "f2": "Fragments of 2: where the last 2 cells led before.",
    "f4": "Fragments of 4: where the last 4 cells led before.",
}
MODELS_IN_BRIEF = (
    "C matches learnt routes, and C\N{PRIME} does so with less memory. "
    "F2 and F4 go by the last 2 or 4 cells. Blend weighs all such evidence."
)
MODEL_COLOURS = dict(zip(MODEL_NAMES, [*DISTINCT[:2], DISTINCT[6], GREY, DISTINCT[4]], strict=True))
BASE_KEY = key("hexagon", ARRIVING, "Base")
TRANSITION_KEY = key("line", GREY, "Transitions", 1.5)
