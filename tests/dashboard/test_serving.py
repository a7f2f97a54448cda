import mimetypes
import runpy
import socket
import subprocess
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from dashboard.viewer import scene

from scripts.serving import URMOVE, serving
from urmove import Workspace
from urmove.dashboard.server.app import create_app

APP = Path(__file__).parents[2] / "app.py"


def status(address, host):
    connection = HTTPConnection(urlsplit(address).netloc)
    try:
        connection.request("GET", "/healthz", headers={"Host": host})
        return connection.getresponse().status
    finally:
        connection.close()


def test_app_py_serves_on_loopback_under_its_own_names_only(demo_path):
    with serving(demo_path.parent, [URMOVE[0], str(APP)]) as address:
        assert address.startswith("http://127.0.0.1:")
        assert status(address, "127.0.0.1") == status(address, "localhost") == 200
        assert status(address, "another.example") == 403


@pytest.mark.parametrize("named", [True, False])
def test_wsgi_serves_the_workspace_named_or_else_the_demo(monkeypatch, odd_city, demo_path, named):
    monkeypatch.setenv("URMOVE_CACHE", str(demo_path.parent))
    monkeypatch.setenv("URMOVE_WORKSPACE", str(odd_city("one_row").path) if named else "")
    client = runpy.run_path(str(APP), run_name="app")["server"].test_client()
    assert ("one_row" if named else "Central Helsinki") in scene(client)["title"]
    assert client.get("/healthz").status_code == 200


def test_a_port_in_use_is_one_clear_message(odd_city):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        command = [*URMOVE, "serve", odd_city("one_row").path, "--no-browser", "--port", str(port)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1
    [message] = done.stderr.splitlines()
    assert f"Port {port} is in use" in message
    assert "--port" in message


def test_scripts_are_served_as_scripts_whatever_the_registry_says(demo_path):
    for suffix in (".js", ".css"):
        mimetypes.add_type("text/plain", suffix)
    client = create_app(Workspace(demo_path)).server.test_client()
    for name, media_type in [("scripts/main.js", "text/javascript"), ("theme.css", "text/css")]:
        with client.get(f"/assets/{name}") as response:
            assert response.mimetype == media_type
