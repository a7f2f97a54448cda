"""The HTML that starts the dashboard, which works under any path with no setting."""

import json
import re
from typing import Any

import flask
from dash import Dash

from urmove.dashboard.server.forwarding import root_seen_from

_LINK_FROM_ROOT = re.compile(r'\b(src|href)="/(?!/)')
# Only the browser knows its whole address, so it tells Dash the root before Dash starts.
_START = """<script id="_dash-renderer">{
const slot = document.getElementById("_dash-config");
const root = new URL(ROOT, location.href).pathname;
const config = JSON.parse(slot.textContent);
slot.textContent = JSON.stringify({ ...config, requests_pathname_prefix: root });
const icon = document.querySelector("link[rel=icon]");
icon.setAttribute("href", icon.href); // It is fetched again when the address changes.
import(`${root}assets/scripts/main.js`).then(() => new DashRenderer());
}</script>"""


class DashUnderAnyPath(Dash):
    def interpolate_index(self, *_: Any, **parts: Any) -> str:
        root = root_seen_from(flask.request)
        for name in ("css", "scripts", "favicon"):
            parts[name] = _LINK_FROM_ROOT.sub(lambda link: f'{link[1]}="{root}', parts[name])
        parts["renderer"] = _START.replace("ROOT", json.dumps(root))
        page: str = Dash.interpolate_index(self, **parts)
        return page.replace("<html>", '<html lang="en">')
