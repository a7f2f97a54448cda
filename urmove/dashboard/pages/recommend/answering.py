"""The viewer's answers: the buttons that give them, and the list of those given so far."""

from dash import html
from dash.development.base_component import Component

from urmove.dashboard.pages.recommend.view import MOST_IN_ADDRESS, RecommendView
from urmove.dashboard.server.audience import Audience
from urmove.dashboard.ui.inputs import action
from urmove.dashboard.ui.parameters import Change
from urmove.dashboard.ui.widgets import attributes, button, hint
from urmove.errors import UrmoveError
from urmove.recommend.ranking import Choice
from urmove.recommend.services import Services
from urmove.recommend.trial_answers import Answer, AnswerFile, parse_answers
from urmove.workspace import Workspace

_ANSWER, _RESET = "answer", "reset_answers"
_MOST_KEPT = 300
_MOST_LISTED = 8


class Answers:
    def __init__(self, city: Workspace, view: RecommendView, services: Services) -> None:
        self.given = parse_answers(f"{view.kept_answers}.{view.taught}")
        self._is_owner = not isinstance(city, Audience)
        self._are_on_disk = bool(view.kept_answers)
        self._is_full = len(self.given) >= (_MOST_KEPT if self._are_on_disk else MOST_IN_ADDRESS)
        self._services = services

    def buttons(self, choice: Choice) -> list[Component]:
        name, service = self._services.names[choice.service], self._services.ids[choice.service]
        made = []
        for word, is_accepted in [("Accept", True), ("Dismiss", False)]:
            answer = str(Answer(service, is_accepted, choice.features))
            options = attributes(
                className="chip", disabled=self._is_full, aria_label=f"{word} {name}"
            )
            if self._is_owner:
                made.append(action(word, _ANSWER, answer, **options))
            else:
                made.append(button(word, {_ANSWER: answer}, **options))
        return made

    def summary(self) -> list[Component]:
        if not self.given:
            return []
        said = [self._in_words(answer) for answer in self.given[-_MOST_LISTED:]]
        if earlier := len(self.given) - len(said):
            said.insert(0, f"{earlier:,} earlier")
        text = f"Your answers: {', '.join(said)}. "
        text += "There is room for no more. " * self._is_full
        place = "the workspace" if self._are_on_disk else "this page’s address"
        text += f"They are kept in {place} until you forget them."
        if self._is_owner:
            reset = action("Forget my answers", _RESET, className="chip")
        else:
            reset = button("Forget my answers", {"taught": None}, className="chip")
        return [hint(text), html.Div(reset)]

    def _in_words(self, answer: Answer) -> str:
        code = self._services.code_of.get(answer.service)
        name = "a service that has gone" if code is None else self._services.names[code]
        return f"{name} {'accepted' if answer.is_accepted else 'dismissed'}"


def act(city: Workspace, view: RecommendView, name: str, value: str) -> Change | None:
    kept = AnswerFile(city.path)
    if name == _RESET:
        kept.clear()
        return {"taught": None}
    if name == _ANSWER:
        if len(answers := parse_answers(value)) != 1:
            raise UrmoveError("That is not an answer to a recommendation.")
        if len(parse_answers(view.kept_answers)) >= _MOST_KEPT:
            raise UrmoveError(f"At most {_MOST_KEPT} answers are kept. Forget them to give more.")
        try:
            kept.add(answers[0])
        except OSError:  # The workspace may be on a read-only disk.
            return view.after(city, {_ANSWER: value})
    return None
