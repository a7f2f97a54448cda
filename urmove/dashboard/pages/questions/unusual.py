"""The places and hours that differ most from the usual."""

import numpy as np
import pandas as pd
from dash.development.base_component import Component

from urmove.common.clock import MINUTE_US, day_bounds_us, instant_us
from urmove.dashboard.ui import words
from urmove.dashboard.ui.frames import Frame, Notice, Row, Scene, dots, privacy_notice
from urmove.dashboard.ui.parameters import Change
from urmove.dashboard.ui.place_panel import place_panel
from urmove.dashboard.ui.remembering import remembered
from urmove.dashboard.ui.view import View
from urmove.dashboard.ui.widgets import bar, heading, hint, legend, section
from urmove.output import phrases
from urmove.output.colours import UNUSUAL
from urmove.output.unusual_hours import TOO_FEW_DAYS, can_tell_usual, most_unusual, on_holiday
from urmove.privacy import WITHHELD
from urmove.trends.unusual import FEWEST_DAYS, NOTABLE_SCORE
from urmove.workspace import Workspace

_MOST_ROWS = 7
_LIMITS = NOTABLE_SCORE * np.array([-2, -1, 1, 2])
_LARGEST_DOT_SCORE = 40
_MANY_PLACES = 1000  # with more, four weeks take seconds


def table_of(city: Workspace, view: View) -> pd.DataFrame:
    return _table(city, view.question())


@remembered(8)
def _table(city: Workspace, view: View) -> pd.DataFrame:
    return most_unusual(city, *view.span(city.timezone), view.by, view.where)


def scene(city: Workspace, view: View) -> Scene:
    if not can_tell_usual(city):
        return Scene(view, [frame(city, view)], [])
    entries = [*legend(UNUSUAL), hint("Each place shows its most unusual hour in the window.")]
    return Scene(
        view, [frame(city, view)], entries, place_panel(city, view) or _episodes(city, view)
    )


def frame(city: Workspace, view: View) -> Frame:
    if not can_tell_usual(city):
        return Frame([], notice=Notice(f"The data is too short. {TOO_FEW_DAYS}", urgent=True))
    hours = table_of(city, view)
    table = hours.drop_duplicates("ap")
    score = table["score"].to_numpy()
    place, step = city.places(view.by).labels.get_indexer(table["ap"]), _steps(score)
    stories = _stories(city, table, with_day=view.days > 1)
    notable = int((np.abs(score) >= NOTABLE_SCORE).sum())
    picture = Frame(
        [(f"{(step > 2).sum():,}", "busier than usual"), (f"{(step < 2).sum():,}", "quieter")],
        f"Most unusual, in {city.words.counted}",
        dots=dots(place, step, np.abs(score), _LARGEST_DOT_SCORE, stories, UNUSUAL.colours),
        labels=place[: min(notable, 2)].tolist(),
    )
    for row, hour in enumerate(table.head(min(notable, _MOST_ROWS)).itertuples()):
        share, colour = abs(hour.score / score[0]), UNUSUAL.colours[step[row]]
        listed = Row(hour.name, words.count(hour.people, city), share, colour, {"place": hour.ap})
        listed.note, listed.chosen = stories[row], hour.ap == view.place
        picture.rows.append(listed)
    if table.empty and hours.attrs[WITHHELD]:
        text = f"Every place has {words.few_people(city)} in each hour."
        picture.notice = privacy_notice(city, view, text, urgent=True)
    elif not notable:
        no_usual = f"This window has no data, or too little to set it against. {TOO_FEW_DAYS}"
        text = "Nothing stands out in this window." if len(table) else no_usual
        picture.notice = Notice(text, urgent=True)
    elif table["usual_days"].max() == FEWEST_DAYS:
        picture.notice = Notice(f"The data is short, so “usual” rests on {FEWEST_DAYS} other days.")
    return picture


def _episodes(city: Workspace, view: View) -> list[Component]:
    """The most unusual hours of the weeks around, each by its most unusual place."""
    weeks = view.four_weeks(city) if len(city.places(view.by)) <= _MANY_PLACES else view.whole_day()
    table = table_of(city, weeks)
    table = table[table["score"].abs() >= NOTABLE_SCORE].drop_duplicates("hour").head(10)
    rows = [
        bar(
            f"{phrases.day(hour.hour)}, {hour.hour:%H:%M}",
            words.count(hour.people, city),
            abs(hour.score / table["score"].iloc[0]),
            UNUSUAL.colours[step],
            _go_to(city, hour.hour),
            f"{hour.name}, usually {words.count(hour.usual, city)}{on_holiday(hour.holiday)}",
        )
        for hour, step in zip(table.itertuples(), _steps(table["score"].to_numpy()), strict=True)
    ]
    return [
        heading("The most unusual hours", [words.caption(weeks, city)], None),
        section(
            f"{city.words.counted.capitalize()} at the place that stood out",
            *(rows or [hint("Nothing stands out.")]),
        ),
        hint("The usual is the median of the same hour on the nearest days of the same kind."),
    ]


def _go_to(city: Workspace, hour: pd.Timestamp) -> Change:
    since_us = instant_us(hour, city.timezone) - day_bounds_us(hour.date(), city.timezone)[0]
    return {"day": str(hour.date()), "days": 1, "minute": since_us // MINUTE_US, "minutes": 60}


def _steps(score: np.ndarray) -> np.ndarray:
    return np.asarray(np.searchsorted(_LIMITS, score + np.sign(score) * 1e-9))


def _stories(city: Workspace, table: pd.DataFrame, *, with_day: bool) -> list[str]:
    columns = ["hour", "people", "usual", "holiday"]
    return [
        f"{phrases.day(hour) + ', ' if with_day else ''}{hour:%H}:00–{hour.hour + 1:02}:00 · "
        f"{words.count(people, city)} {city.words.counted}, usually {words.count(usual, city)}"
        f"{on_holiday(holiday)}"
        for hour, people, usual, holiday in table[columns].itertuples(index=False)
    ]
