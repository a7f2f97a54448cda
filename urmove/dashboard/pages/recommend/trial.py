"""The forecast and the ranked services for one visitor, who can accept or dismiss them."""

from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from dash import html
from dash.development.base_component import Component

from urmove.dashboard.pages.recommend.answering import Answers
from urmove.dashboard.pages.recommend.curves import curves_panel
from urmove.dashboard.pages.recommend.view import RecommendView
from urmove.dashboard.pages.recommend.visitors import VISITORS
from urmove.dashboard.server.jobs import Job
from urmove.dashboard.ui import words
from urmove.dashboard.ui.frames import Frame, Line, Notice, Row, Scene, Spot, arc_points
from urmove.dashboard.ui.opening import in_opening_sight
from urmove.dashboard.ui.remembering import coarse_version, remembered
from urmove.dashboard.ui.view import View
from urmove.dashboard.ui.widgets import heading, hint, key, keys
from urmove.output import phrases
from urmove.output.colours import FLOW, GREY, LEAVING
from urmove.recommend.context import Context, Told
from urmove.recommend.features import candidates
from urmove.recommend.feedback_store import FeedbackStore
from urmove.recommend.learner import Learner, Settings
from urmove.recommend.ranking import Choice, new_learner, rank
from urmove.recommend.recommender import Knowledge
from urmove.recommend.services import NoServicesError, Services
from urmove.recommend.simulation import Simulated, simulate
from urmove.recommend.situation import Situation
from urmove.recommend.trial_answers import ANSWER_WEIGHT, teach
from urmove.workspace import Workspace

_SHOWN = 5
_SERVICE = "#e0600a"


class _Trial(NamedTuple):
    view: RecommendView
    context: Context
    services: Services
    choices: list[Choice]
    answers: Answers
    origin: str  # of what the recommender knew before them


def scene(city: Workspace, view: RecommendView) -> Scene:
    trial, job = _trial(city, view), _job(city)
    panel = curves_panel(city, job) if view.lesson == "curves" else _panel(city, trial)
    entries = keys(
        key("dot", _SERVICE, "Recommended"),
        key("diamond", GREY, "Other candidates"),
        key("line", LEAVING, "Likely next stops"),
    )
    note = hint("Candidates are open, and within 250 m of the visitor or of a likely next stop.")
    legend = [html.H3("Services"), entries, note]
    scene = Scene(trial.view, [_frame(city, trial)], legend, panel, unfinished=job.is_running)
    return replace(scene, playback="moment", camera="close", details_width="wide")


def frame(city: Workspace, view: RecommendView) -> Frame:
    return scene(city, view).frames[0]


@remembered(2, coarse_version)
def _job(city: Workspace) -> Job:
    return Job(partial(simulate, city))


@remembered(2, coarse_version)
def services_of(city: Workspace) -> Services | None:
    try:
        return Services.of(city)
    except NoServicesError:
        return None


@remembered(16)
def _situation(city: Workspace, view: View) -> Situation:
    return Situation(city, view.span(city.timezone)[0])


def _start(city: Workspace, services: Services) -> tuple[Learner, str]:
    """A learner that is the viewer's own, and where its knowledge comes from."""
    job = _job(city)
    is_real = not city.scope.is_narrow and FeedbackStore(city.path).read()
    if is_real:
        return Knowledge(city).learner, "It starts from a copy of the real recommender."
    if isinstance(job.result, Simulated):
        return deepcopy(job.result.learner), "It has learnt from simulated rewards, not real ones."
    coming = " It is learning from simulated rewards…" if job.is_running else ""
    return new_learner(services.categories, Settings()), f"It has had no feedback.{coming}"


def _trial(city: Workspace, view: RecommendView) -> _Trial:
    services, visitor = services_of(city), VISITORS[view.visitor]
    assert services
    view = replace(view, place=view.place or _liveliest(city, view, services))
    weather: Any = view.weather
    told = Told(visitor.activity, visitor.device, weather)
    place = city.places().code(view.place or "")
    situation = _situation(city, view.question())
    context = situation.context(place, visitor.state, visitor.profile, told)
    learner, origin = _start(city, services)

    answers = Answers(city, view, services)
    teach(learner, services, answers.given)
    choices = rank(learner, services, context, _SHOWN)
    return _Trial(view, context, services, choices, answers, origin)


def _liveliest(city: Workspace, view: RecommendView, services: Services) -> str:
    """The busiest place that has services around it."""
    places, stats = city.places(), view.window(city).stats()
    people = np.zeros(len(places))
    people[places.labels.get_indexer(stats["ap"])] = stats["people"].fillna(1)
    order = np.argsort(-(people + 1) * in_opening_sight(city, "ap"), kind="stable")
    served = (at for at in order if (services.away_m(*places.lon_lat[at]) < 200).any())
    return str(places.labels[next(served, order[0])])


def _frame(city: Workspace, trial: _Trial) -> Frame:
    context, services, places = trial.context, trial.services, city.places()
    around, here = context.environment, places.code(context.environment.place.ap)
    language = phrases.language_name(around.crowd_language) if around.crowd_language else "–"
    crowd = words.count(np.nan if around.crowd is None else around.crowd, city)
    picture = Frame(
        [(crowd, f"{city.words.people} here lately"), (language, "their main language")]
    )
    picture.title, picture.pins = "Likely next stops", [(here, "", FLOW)]
    for heading_ in context.forecast:
        code, chance = places.code(heading_.place.ap), phrases.percent(heading_.chance)
        change = {"place": heading_.place.ap}
        picture.rows.append(Row(heading_.place.name, chance, heading_.chance, LEAVING, change))
        points, tip = arc_points(places, here, code), f"To {heading_.place.name}: {chance}"
        picture.lines.append(Line(points, LEAVING, 2 + 7 * heading_.chance, tip, "arc", 0.9))
        picture.pins.append((code, "", LEAVING))
        picture.labels.append(code)
    ranks = {choice.service: str(number) for number, choice in enumerate(trial.choices, 1)}
    others = [code for code in candidates(services, context).services.tolist() if code not in ranks]
    picture.spots = [
        Spot(
            services.lon_lat[code].tolist(), services.names[code], services.categories[code], badge
        )
        for code, badge in (dict.fromkeys(others, "") | dict(reversed(ranks.items()))).items()
    ]
    if not trial.choices:
        text = "No service is open near here at this time. Try another place or time."
        picture.notice = Notice(text, urgent=True)
    return picture


def _panel(city: Workspace, trial: _Trial) -> list[Component]:
    view, around = trial.view, trial.context.environment
    about = (
        f"{VISITORS[view.visitor].label} (made up), at {around.place.name}, {around.time:%a %H:%M}"
    )
    panel = [heading("Recommended", [about], None)]
    for number, choice in enumerate(trial.choices, 1):
        panel.append(_card(trial, number, choice))
    panel += trial.answers.summary()
    own = f"Your answers teach only this page's copy, each like {ANSWER_WEIGHT} visitors. "
    own += "The exploration bonus favours what it has seldom tried."
    return [*panel, hint(f"{trial.origin} {own}")]


def _card(trial: _Trial, number: int, choice: Choice) -> Component:
    name, category = trial.services.names[choice.service], trial.services.categories[choice.service]
    parts = f"expected {choice.expected:.2f} + exploration bonus {choice.bonus:.2f}"
    return html.Div(
        [
            html.I(number),
            html.P([html.B(name), f" · {category}"]),
            html.B(f"{choice.score:.2f}", title="Its score"),
            html.Small([choice.reason, html.Br(), parts]),
            html.Div(trial.answers.buttons(choice), className="chips"),
        ],
        className="offer",
        style={"--colour": _SERVICE},
    )
