"""What the browser fetches directly: tiles, layers, and batches of frames to play."""

from dataclasses import replace
from typing import Literal

import flask

from urmove.dashboard.server.access import CurrentCity
from urmove.dashboard.server.live import Live
from urmove.dashboard.server.scenes import Site
from urmove.dashboard.ui import offers
from urmove.dashboard.ui.choices import STEP_MINUTES
from urmove.dashboard.ui.layers import LAYERS, layer
from urmove.dashboard.ui.widgets import to_json
from urmove.streets.style import ZOOMS

_MOST_FRAMES = 24


def add_endpoints(server: flask.Flask, current: CurrentCity, site: Site, live: Live) -> None:
    @server.get("/pulse")
    def pulse() -> flask.Response:
        text = live.pulse(current(), is_live="live" in flask.request.args)
        return flask.Response(text, mimetype="text/plain", headers={"Cache-Control": "no-store"})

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
        page = site.page_of(city, query)
        if not (frame := page.frame) or page.lacks(city):
            flask.abort(404)
        view = site.view_of(city, page, query).fitted(city)
        stride = offers.stride_minutes(city, view.minutes)
        step = max(view.minutes // 60 * STEP_MINUTES // stride, 1) * stride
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
