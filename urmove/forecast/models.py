"""The models, by name."""

from urmove.errors import UrmoveError
from urmove.forecast.chain import Hindsight, Markov, Stay
from urmove.forecast.habits.model import Habits
from urmove.forecast.model import Model

MODELS: dict[str, type[Model]] = {
    "habits": Habits,
    "markov": Markov,
    "stay": Stay,
    "hindsight": Hindsight,
}
DEFAULT_MODEL = "habits"


def find_model(name: str) -> type[Model]:
    if callable(name):
        raise UrmoveError("A model of your own is only scored, by `backtest`.")
    if name not in MODELS:
        raise UrmoveError(f"There is no model {name!r}. Choose from {', '.join(MODELS)}.")
    return MODELS[name]
