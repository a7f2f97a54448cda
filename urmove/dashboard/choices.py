"""What each field of a view may be, with the words that the controls use."""

from collections.abc import Mapping

from urmove.dashboard.recommend.visitors import VISITORS
from urmove.forecast.models import MODELS
from urmove.store.places import LEVELS

STEP_MINUTES = 5
WHOLE_DAY_MINUTES = 25 * 60  # the longest day; a window is cut to the day that it is in
MOST_DAYS = 62

PAGES = {
    "explore": "Explore",
    "routes": "Routes",
    "forecast": "Forecast",
    "recommend": "Recommend",
    "cells": "Cells",
}
OVERLAYS = {
    "density": "Density",
    "duration": "Duration",
    "language": "Language",
    "age": "Age",
    "gender": "Gender",
}
ROUTE_VIEWS = {"top": "Top routes", "streets": "Street load", "graph": "Graph", "between": "A to B"}
SUBJECTS = {
    "person": "One person",
    "crowd": "Crowd",
    "backtest": "Backtest",
    "durations": "Durations",
}
MEASURES = {
    "brier": "Brier",
    "top_1": "Top 1",
    "top_3": "Top 3",
    "movers": "Movers",
    "crowd": "Crowd",
}
QUESTIONS = {"compare": "Compare", "unusual": "Unusual", "area": "Area"}
PROFILES = ["language", "age", "gender"]
WEATHERS = {"sun": "Sun", "cloud": "Cloud", "rain": "Rain", "snow": "Snow"}
LESSONS = {"try": "Try it", "curves": "Learning curves"}
WIDTHS = {15: "15 min", 60: "1 h", 180: "3 h", WHOLE_DAY_MINUTES: "Day"}

CHOICES: dict[str, Mapping[str, object]] = {
    "page": PAGES,
    "by": LEVELS,
    "overlay": OVERLAYS,
    "show": ROUTE_VIEWS,
    "subject": SUBJECTS,
    "model": MODELS,
    "measure": MEASURES,
    "ask": QUESTIONS,
    "visitor": VISITORS,
    "weather": WEATHERS,
    "lesson": LESSONS,
}
RANGES = {
    "minute": (0, WHOLE_DAY_MINUTES),
    "minutes": (STEP_MINUTES, WHOLE_DAY_MINUTES),
    "k": (1, 10),
    "rank": (1, 10),
    "step": (1, 15),
    "days": (1, MOST_DAYS),
    "live": (1, 1),
    "base_days": (1, MOST_DAYS),
}
