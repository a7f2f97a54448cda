"""The HTTP API: live rows in, recommendations out. docs/live.md describes it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from typing import Any

import flask
import orjson
from werkzeug.exceptions import HTTPException

from urmove.dashboard.server.endpoints import json_reply
from urmove.dashboard.server.http_server import BATCH_THREADS
from urmove.demo import demo_folder
from urmove.demo.sample import is_sample
from urmove.errors import Setting, UnavailableError, UrmoveError
from urmove.pipeline.intake import Intake, Receipt
from urmove.recommend.context import Told
from urmove.recommend.recommender import NotConnectedError, Recommender, check_count
from urmove.recommend.services import NoServicesError
from urmove.sources.roles import chosen_columns
from urmove.workspace import Workspace

MOST_BATCH_BYTES = 32 << 20
_MOST_REJECTED = 1000  # rows listed in one reply
_TURN_PATIENCE_S = 2
_MOST_WELCOMED = 1000  # new users with recommendations in one reply
_READING_PARAMETERS = {
    "kind": "KIND",
    "column": "ROLE=NAME",
    "date_order": "dmy",
    "log_timezone": "ZONE",
    "ignore_offsets": "1",
}
_STATUS = {NotConnectedError: 404, NoServicesError: 409, UnavailableError: 503}


def api(city: Workspace) -> flask.Blueprint:
    routes = flask.Blueprint("api", __name__, url_prefix="/api")
    intake, recommender = Intake(city), Recommender(city)
    turns = threading.Semaphore(BATCH_THREADS)

    @contextmanager
    def turn() -> Iterator[None]:
        """Under another WSGI server, waiting batches would otherwise take all of its threads."""
        if not turns.acquire(timeout=_TURN_PATIENCE_S):
            raise UnavailableError("Other batches are waiting their turn. Send this one again.")
        try:
            yield
        finally:
            turns.release()

    @routes.get("/status")
    def status() -> dict[str, Any]:
        manifest, newest = city.manifest, None
        if manifest.has_log:
            newest = city.newest.isoformat()
        reply = {"timezone": manifest.timezone, "rows": manifest.totals.rows, "newest": newest}
        return reply | ({"counts": manifest.counters.counts} if manifest.counters else {})

    @routes.get("/places")
    def places() -> dict[str, Any]:
        listed = city.listed_places().to_pydict()
        return {
            "places": [
                dict(zip(listed, row, strict=True)) for row in zip(*listed.values(), strict=True)
            ]
        }

    @routes.post("/sessions")
    @turn()
    def sessions() -> dict[str, Any]:
        if city.path.resolve() == demo_folder().resolve():
            raise UrmoveError(
                "This server started on the demo, which takes no rows: real people would be shown "
                "as simulated. Serve a workspace of your own, or a copy of the demo."
            )
        if is_sample(city):
            raise UrmoveError("The sample takes no rows. Serve a workspace of your own.")
        request = flask.request
        request.max_content_length = MOST_BATCH_BYTES
        told, wanted = _told(), _count("recommend", 0)
        receipt = intake.add(
            request.get_data(),
            kind=request.args.get("kind"),
            columns=chosen_columns(request.args.getlist("column")),
            date_order=request.args.get("date_order"),
            log_timezone=request.args.get("log_timezone"),
            ignore_offsets=request.args.get("ignore_offsets", "0") not in ("0", "false"),
        )
        listed = receipt.rejected.head(_MOST_REJECTED).to_dict("records")
        reply = {"accepted": receipt.accepted, "rejected": listed}
        if unlisted := len(receipt.rejected) - len(listed):
            reply["more_rejected"] = unlisted
        if receipt.kept_out:
            reply["kept_out"] = receipt.kept_out
        try:
            return reply | (welcome(receipt, told, wanted) if wanted else {})
        except UrmoveError as error:  # the rows are stored, so this must not read as a refusal
            return reply | {"recommendations": [], "warning": error.worded(_as_parameter)}

    def welcome(receipt: Receipt, told: Told, k: int) -> dict[str, Any]:
        users = receipt.new_users
        contexts = (
            recommender.contexts(users, min(receipt.last_start, city.newest), told)
            if receipt.last_start
            else []
        )
        lines = zip(receipt.new_lines.tolist(), contexts, strict=True)
        connected = {line: context for line, context in lines if context}
        served = dict(list(connected.items())[:_MOST_WELCOMED])
        offers = recommender.recommend_each(list(served.values()), k)
        listed = [
            {"line": line, "services": list(map(asdict, services))}
            for line, services in zip(served, offers, strict=True)
        ]
        unserved = len(users) - len(served)
        why = f"not connected at the batch's last start, or past the first {_MOST_WELCOMED:,}"
        warning = {"warning": f"New users with no recommendations, as {why}: {unserved:,}."}
        return {"recommendations": listed} | (warning if unserved else {})

    @routes.get("/recommendations")
    def recommendations() -> flask.Response:
        query, k = flask.request.args, _count("k", 5)
        if not query.get("user"):
            raise UrmoveError("Name the user, as ?user=ID.")
        context = recommender.context(query["user"], query.get("at"), _told())
        offers = recommender.recommend(context, k)
        return json_reply({"context": context.without_user(), "recommendations": offers})

    @routes.post("/feedback")
    def feedback() -> dict[str, Any]:
        given = None
        with suppress(orjson.JSONDecodeError):
            given = orjson.loads(flask.request.get_data())
        if not isinstance(given, dict) or not given.keys() >= {"id", "reward"}:
            raise UrmoveError('Send JSON like {"id": "…", "reward": 1}.')
        return {"counted": recommender.feedback(given["id"], given["reward"])}

    @routes.route("/<path:_>", methods=["GET", "POST"])
    def unknown(_: str) -> tuple[dict[str, str], int]:
        calls = "POST sessions, GET recommendations, POST feedback, GET places and GET status"
        return {"error": f"The API has {calls}."}, 404

    @routes.errorhandler(UrmoveError)
    def explain(error: UrmoveError) -> tuple[dict[str, str], int]:
        return {"error": error.worded(_as_parameter)}, _STATUS.get(type(error), 400)

    @routes.errorhandler(413)
    def too_large(_: HTTPException) -> tuple[dict[str, str], int]:
        return {"error": f"A batch is at most {MOST_BATCH_BYTES >> 20} MB."}, 413

    @routes.after_request
    def keep_private(response: flask.Response) -> flask.Response:
        response.headers["Cache-Control"] = "no-store"
        return response

    return routes


def _as_parameter(setting: Setting) -> str | None:
    if setting.name not in _READING_PARAMETERS:
        return None
    return f"?{setting.name}={setting.value or _READING_PARAMETERS[setting.name]}"


def _told() -> Told:
    query: Any = flask.request.args
    return Told(query.get("activity"), query.get("device"), query.get("weather"))


def _count(name: str, default: int) -> int:
    if name not in flask.request.args:
        return default
    count = flask.request.args.get(name, 0, type=int)
    check_count(count)
    return count
