"""The predictors by name."""

from collections.abc import Callable

from urmove.cells.blend import Blend
from urmove.cells.fragments import Fragments
from urmove.cells.predicting import HISTORY_CELLS, Predictor
from urmove.cells.routes import Routes
from urmove.errors import UrmoveError

DEFAULT_MODEL = "blend"
_MAKERS: dict[str, Callable[[int], Predictor]] = {
    "f2": lambda _: Fragments(2),
    "f4": lambda _: Fragments(4),
    "routes": Routes,
    "routes-reduced": lambda history_cells: Routes(history_cells, reduced=True),
    DEFAULT_MODEL: Blend,
}
MODELS = tuple(_MAKERS)


def predictor(model: str = DEFAULT_MODEL, *, history_cells: int = HISTORY_CELLS) -> Predictor:
    """Make a predictor of a phone's next base, which has learnt nothing yet.

    Args:
        model: "blend"; "routes" or "routes-reduced", which are C and C' of Laasonen (2005); or "f2"
            or "f4", his fragment method.
        history_cells: How many recent cells are matched against routes.

    Returns:
        A `Predictor`, which a `Tracker` can feed.

    Example:
        >>> tracker = urmove.cells.Tracker(urmove.cells.predictor("routes"), bases=["1", "4"])
    """
    if model not in _MAKERS:
        raise UrmoveError(f"{model!r} is not a model. The models are {', '.join(MODELS)}.")
    if history_cells < 1:
        raise UrmoveError(f"The history is at least 1 cell, not {history_cells}.")
    return _MAKERS[model](history_cells)
