"""A timeline step, to paint, beside a Dash callback that returns markers."""

import logging
import threading
from pathlib import Path
from statistics import median

import dash_leaflet as dl
import numpy as np
from dash import Dash, Input, Output, html
from playwright.sync_api import Page
from werkzeug.serving import make_server

from benchmarks import synthetic
from benchmarks.bench import Bench, Size
from benchmarks.painting import browsing, wait_until_drawn
from benchmarks.report import print_table
from scripts.serving import serving
from urmove.output.colours import HEAT

_STEPS = 12
_PAINTED = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));"
_PEER_STEP = f"""async () => {{
    const began = performance.now(), before = document.getElementById("done").textContent;
    document.getElementById("step").click();
    while (document.getElementById("done").textContent === before)
        await new Promise(requestAnimationFrame);
    {_PAINTED}
    return performance.now() - began;
}}"""
_OUR_STEP = f"""async () => {{
    const began = performance.now(), before = dashboard.map.frame;
    dashboard.timeline.shiftWindow(5);
    while (dashboard.map.frame === before) await new Promise(requestAnimationFrame);
    {_PAINTED}
    return performance.now() - began;
}}"""


def peer_app(aps: int) -> Dash:
    """At its best: it works nothing out, and draws on a canvas with no tiles."""
    table, app = synthetic.access_points(aps), Dash(__name__)
    centres = table[["lat", "lon"]].to_numpy().tolist()
    bounds = [np.min(centres, axis=0).tolist(), np.max(centres, axis=0).tolist()]
    app.layout = [
        html.Button("Step", id="step"),
        html.Span(id="done"),
        dl.MapContainer(
            dl.LayerGroup(id="dots"),
            bounds=bounds,
            preferCanvas=True,
            style={"height": 770, "width": 1100},
        ),
    ]

    @app.callback(Output("dots", "children"), Output("done", "children"), Input("step", "n_clicks"))
    def step(clicks: int | None) -> tuple[list[dl.CircleMarker], str]:
        levels = np.random.default_rng(clicks or 0).integers(len(HEAT), size=aps).tolist()
        markers = [
            dl.CircleMarker(center=centre, radius=3 + level, pathOptions={"fillColor": HEAT[level]})
            for centre, level in zip(centres, levels, strict=True)
        ]
        return markers, f"step {clicks}"

    return app


def steps_ms(page: Page, script: str, count: int) -> float:
    times_ms = []
    for _ in range(count):
        page.wait_for_timeout(600)  # the pace of play
        times_ms.append(page.evaluate(script))
    return median(times_ms)


def peer_ms(page: Page, aps: int) -> float:
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server("127.0.0.1", 0, peer_app(aps).server, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        page.goto(f"http://127.0.0.1:{server.port}/")
        page.wait_for_selector("#done:not(:empty)")
        return steps_ms(page, _PEER_STEP, _STEPS if aps < 1000 else 3)
    finally:
        server.shutdown()


def our_ms(bench: Bench, page: Page, folder: Path) -> float:
    with serving(bench.cache, workspace=folder) as address:
        page.goto(f"{address}?minute=840&minutes=60&by=ap")
        wait_until_drawn(page)
        page.wait_for_timeout(4000)
        return steps_ms(page, _OUR_STEP, _STEPS)


def run(bench: Bench) -> None:
    rows = []
    with browsing() as page:
        for aps in bench.aps:
            ours, peer = our_ms(bench, page, bench.workspace(Size(10**6, aps))), peer_ms(page, aps)
            rows.append([f"{aps:,}", f"{ours:.0f}", f"{peer:,.0f}", f"{peer / ours:.1f}×"])
    title = "An arrow key's step, median ms; the targets are 4× at 250 and 10× at 5,000"
    print_table(title, ["access points", "urmove", "markers from a callback", "speed-up"], rows)
