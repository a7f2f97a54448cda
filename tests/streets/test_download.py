import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import osmnx as ox
import pytest
from streets.tiny_town import box, route, square

from urmove.errors import UrmoveError
from urmove.streets import read_streets

AROUND = box(0, 0, 200, 200)


class Overpass(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.queries.append(self.rfile.read(int(self.headers["Content-Length"])))
        status, body = self.server.answer
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def overpass(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Overpass) as server:
        server.queries = []
        monkeypatch.setattr(ox.settings, "overpass_url", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(ox.settings, "doh_url_template", None)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_a_download_gives_what_the_same_file_gives_and_leaves_no_trace(town, overpass, tmp_path):
    town.street((0, 0), (200, 0), (200, 200), name="Elbow")
    town.street((0, 0), (200, 200), tunnel="yes")
    town.way(*square(200, 200, 250, 250), highway="pedestrian", area="yes")
    town.way(*square(20, 20, 60, 60), building="yes", amenity="library", name="Library")
    town.way((0, 10), (190, 10), railway="tram")
    town.node((5, 5), amenity="cafe", name="Corner", opening_hours="24/7")
    overpass.answer = 200, json.dumps({"elements": town.elements})
    before = dict(vars(ox.settings)), socket.getaddrinfo

    downloaded = read_streets("download", AROUND)

    assert (vars(ox.settings), socket.getaddrinfo) == before
    assert not list(tmp_path.iterdir())
    assert route(downloaded, (0, 0), (200, 200)) == [(0, 0), (200, 0), (200, 200)]
    from_file = town.read(AROUND)
    for name in "edges", "venues", "trams", "labels":
        assert downloaded.tables[name].equals(from_file.tables[name])


@pytest.mark.parametrize("answer", [(500, "Broken"), (200, '{"elements": []}'), (200, "{}")])
def test_a_failed_download(overpass, answer):
    overpass.answer = answer
    with pytest.raises(UrmoveError, match="could not be downloaded"):
        read_streets("download", AROUND)
    assert ox.settings.use_cache


@pytest.mark.parametrize(
    ("around", "cause"),
    [(box(0, 0, 90_000, 90_000), "at most 500 km²"), (None, "positions"), ((1, 1, 0, 0), "box")],
)
def test_a_download_that_is_not_tried(overpass, around, cause):
    with pytest.raises(UrmoveError, match=cause):
        read_streets("download", around)
    assert not overpass.queries


@pytest.mark.parametrize(
    ("status", "cause"), [(200, "stopped early.*Query timed out"), (429, "busy"), (504, "busy")]
)
def test_half_a_map_or_a_busy_service_ends_in_one_message(town, overpass, status, cause):
    town.street((0, 0), (200, 0))
    answer = {"elements": town.elements, "remark": "runtime error: Query timed out"}
    overpass.answer = status, json.dumps(answer)
    with pytest.raises(UrmoveError, match=cause):
        read_streets("download", AROUND)
    assert len(overpass.queries) == 1 and not ox.settings.requests_kwargs


def test_a_tag_called_remark_is_no_failure(town, overpass):
    town.street((0, 0), (200, 0), remark="resurfaced")
    overpass.answer = 200, json.dumps({"elements": town.elements})
    assert route(read_streets("download", AROUND), (0, 0), (200, 0))
