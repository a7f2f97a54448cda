"""What the browser fetches directly: tiles, layers, and batches of frames to play."""

from dataclasses import replace
from typing import Literal

import flask

from urmove.dashboard.access import CurrentCity
from urmove.dashboard.choices import STEP_MINUTES
from urmove.dashboard.layers import LAYERS, layer
from urmove.dashboard.opening import opening_view
from urmove.dashboard.pages import page_of
from urmove.dashboard.view import step_minutes
from urmove.dashboard.widgets import to_json
from urmove.streets.style import ZOOMS

_MOST_FRAMES = 24


def add_endpoints(server: flask.Flask, current: CurrentCity) -> None:
    @server.get(
        "/tiles/<any(ground, names):kind>/<any(light, dark):theme>"
        f"/<int(min={ZOOMS[0]}, max={ZOOMS[-1]}):z>/<int:x>/<int:y>.png"
    )
    def tile(
        kind: Literal["ground", "names"], theme: Literal["light", "dark"], z: int, x: int, y: int
    ) -> flask.Response:
        city = current()
        if not city.streets or max(x, y) >= 2**z:
            flask.abort(404)
        png = city.streets.tile(kind, theme, z, x, y)
        return flask.Response(
            png, mimetype="image/png", headers={"Cache-Control": "private, max-age=86400"}
        )

    @server.get("/layers/<kind>")
    def street_layer(kind: str) -> flask.Response:
        city = current()
        if not city.streets or kind not in LAYERS:
            flask.abort(404)
        return json_reply(layer(city.streets, kind))

    @server.get("/frames")
    def frames() -> flask.Response:
        """The view's frame and the next ones, or those `around` it, each with its first minute."""
        city, query = current(), flask.request.args
        if not city.has_wifi:
            flask.abort(404)
        view = opening_view(city).updated(query, city)
        if not (frame := page_of(view).frame):
            flask.abort(404)
        step = max(view.minutes // 60 * STEP_MINUTES // step_minutes(city), 1) * step_minutes(city)
        last = max(view.day_minutes(city.timezone) - view.minutes, 0)
        first = view.minute + step * ("after" in query)
        count = min(query.get("count", 1, type=int), _MOST_FRAMES)
        minutes = list(range(first, last + 1, step)[:count])
        if apart := query.get("around", 0, type=int):
            near = (replace(view, minute=view.minute + by).fitted(city) for by in (apart, -apart))
            minutes = [each.minute for each in near]
        return json_reply(
            [(minute, frame(city, replace(view, minute=minute))) for minute in minutes]
        )


def json_reply(value: object) -> flask.Response:
    return flask.Response(to_json(value) + b"\n", mimetype="application/json")
