"""Route prediction from one phone's cell ids, after Laasonen (2005). See docs/cells.md.

`read_log` reads a log and `add` stores one in a workspace. `Replay` scores predictors on a whole
log, and `Tracker` runs one on a cell change at a time.

Attributes:
    MODELS: The names of the built-in predictors.
    DEFAULT_MODEL: The one that is used if none is named.
    HISTORY_CELLS: How many recent cells are matched against routes, by default.
    THRESHOLD: The probability above which a choice is confident, by default.
    OUTCOMES: The four outcomes that a prediction can have.
"""

from urmove.cells.composite import Aligned, Route
from urmove.cells.evaluation import OUTCOMES, THRESHOLD
from urmove.cells.log import CellLog
from urmove.cells.models import DEFAULT_MODEL, MODELS, predictor
from urmove.cells.predicting import HISTORY_CELLS, Predictor, Tracker
from urmove.cells.reading import read_log
from urmove.cells.replaying import Replay
from urmove.cells.stored import CellLogs, add

__all__ = [
    "DEFAULT_MODEL",
    "HISTORY_CELLS",
    "MODELS",
    "OUTCOMES",
    "THRESHOLD",
    "Aligned",
    "CellLog",
    "CellLogs",
    "Predictor",
    "Replay",
    "Route",
    "Tracker",
    "add",
    "predictor",
    "read_log",
]
