"""Route prediction from one phone's cell ids, after Laasonen (2005). See docs/cells.md."""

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
