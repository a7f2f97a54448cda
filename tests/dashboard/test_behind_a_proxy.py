"""`urmove serve` in a process of its own, alone and behind nginx as the manual sets it up."""

import json
import re
import shutil
import socket
import ssl
import subprocess
import time
from contextlib import closing
from http.client import HTTPConnection, HTTPResponse
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import pytest
from dashboard.viewer import Viewer
from playwright.sync_api import expect
from tiny_logs import INPUTS

from scripts.debian_tools import find_nginx
from scripts.serving import serving
from urmove.dashboard.server.tokens import Tokens

MANUAL = Path(__file__).parents[2] / "docs" / "sharing.md"
TOKEN = "behind-a-proxy"
NGINX = """daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}
http {{
    access_log off;
    client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t;
    uwsgi_temp_path t; scgi_temp_path t;
    server {{
        listen 127.0.0.1:{port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
        {location}
        location /bare/ {{ proxy_pass {server}; }}
        location / {{ return 404; }}
    }}
}}"""


@pytest.fixture(scope="module")
def server(demo_path, tmp_path_factory):
    copy = shutil.copytree(demo_path, tmp_path_factory.mktemp("served") / "city")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("URMOVE_TOKEN", TOKEN)
        patch.setenv("URMOVE_HOME", str(copy.parent / "home"))
        with serving(copy.parent, workspace=copy) as address:
            yield address


@pytest.fixture(scope="module")
def proxy(server, tmp_path_factory):
    if not (nginx := find_nginx()):
        pytest.skip("`python scripts/debian_tools.py` finds no nginx")
    folder = tmp_path_factory.mktemp("nginx")
    certify = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test "
        "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    )
    subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    [location] = re.findall(r"```nginx\n(.*?)```", MANUAL.read_text("utf-8"), re.S)
    location = location.replace("http://127.0.0.1:8050/", server)
    (folder / "nginx.conf").write_text(NGINX.format(port=port, location=location, server=server))
    with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            while not (folder / "nginx.pid").exists():
                assert process.poll() is None
                time.sleep(0.02)
            yield f"https://127.0.0.1:{port}", folder / "cert.pem"
        finally:
            process.terminate()


def send(server, line, token, framing, part):
    """A connection on which a body has begun, and has not ended."""
    address = urlsplit(server)
    connection = socket.create_connection((address.hostname, address.port), timeout=20)
    head = f"{line} HTTP/1.1", f"Host: {address.netloc}", f"Authorization: Bearer {token}", framing
    connection.sendall("\r\n".join([*head, "Content-Type: application/json", "", part]).encode())
    return connection


@pytest.mark.parametrize("framing", [f"Content-Length: {4 << 30}", "Transfer-Encoding: chunked"])
@pytest.mark.parametrize(
    ("line", "is_audience", "statuses"),
    [
        ("PUT /data/upload?name=a.csv", False, {401}),
        ("POST /api/sessions", False, {401}),
        ("PUT /data/upload?name=a.csv", True, {403}),
        ("POST /_dash-update-component", True, {400, 413}),
    ],
)
def test_a_refusal_does_not_wait_for_the_body(server, framing, line, is_audience, statuses):
    token = Tokens(TOKEN).read_only if is_audience else "wrong"
    part = f"{4 << 30:x}\r\n" + " " * (2 << 20)
    with send(server, line, token, framing, part) as sent, HTTPResponse(sent) as reply:
        reply.begin()
        assert reply.status in statuses


def test_a_batch_in_chunks_is_stored_only_if_it_ends(server):
    rows = "user,ap,start\nann,a088,2026-05-20 12:00\n"
    with closing(HTTPConnection(urlsplit(server).netloc)) as connection:

        def ask(method, call, body=None):
            connection.request(method, f"/api/{call}", body, {"Authorization": f"Bearer {TOKEN}"})
            return json.load(connection.getresponse())

        before = ask("GET", "status")["rows"]
        cut_short = f"{len(rows):x}\r\n{rows.replace('ann', 'bob')}\r\n"
        with send(server, "POST /api/sessions", TOKEN, "Transfer-Encoding: chunked", cut_short):
            ask("GET", "status")
        assert ask("POST", "sessions", iter([rows.encode()]))["accepted"] == 1
        assert ask("GET", "status")["rows"] == before + 1


def test_the_api_under_a_prefix(proxy):
    origin, certificate = proxy
    call = Request(f"{origin}/urmove/api/status", headers={"Authorization": f"Bearer {TOKEN}"})
    with urlopen(call, context=ssl.create_default_context(cafile=certificate)) as reply:
        assert json.load(reply)["timezone"] == "Europe/Helsinki"


def test_the_dashboard_and_share_under_a_prefix(browser, proxy):
    root, fetched = f"{proxy[0]}/urmove/", set()
    with browser.new_context(ignore_https_errors=True) as context:
        context.on("response", lambda reply: reply.ok and fetched.add(reply.url))
        owner = Viewer(context.new_page())
        owner.page.goto(f"{root}?token={TOKEN}")
        owner.settle()
        [cookie] = context.cookies()
        assert (cookie["secure"], cookie["path"]) == (True, "/urmove")
        assert owner.download("places.csv").path().read_text("utf-8").count("\n") > 5
        owner.press("Routes")
        assert owner.page.url.startswith(f"{root}routes?") and TOKEN not in owner.page.url
        with owner.page.expect_response(f"{root}frames?*"):
            owner["#play"].click()

        owner.press("Share")
        link = owner["#share-link"].input_value()
        assert link.startswith(f"{root}routes?") and TOKEN not in link
        with context.expect_page() as opened:
            owner.page.get_by_role("link", name="Preview as the audience").click()
        expect(opened.value.locator("#masthead")).to_contain_text("read-only")
        assert opened.value.url.startswith(f"{root}as-audience/routes?")
        opened.value.close()
        assert context.cookies() == [cookie]
        owner.press("Revoke…")
        owner.press("Revoke the link")
        expect(owner["#share-link"]).not_to_have_value(link)
        assert context.request.get(link).status == 401

        owner.press("Data")
        owner["#files"].set_input_files(INPUTS / "clean.csv")
        expect(owner[".first-rows"]).to_be_visible()
        assert any(url.startswith(f"{root}tiles/") for url in fetched)
        assert owner.problems == []


def test_a_proxy_that_adds_no_header(browser, proxy):
    with browser.new_context(ignore_https_errors=True) as context:
        owner = Viewer(context.new_page())
        owner.page.goto(f"{proxy[0]}/bare/data/?token={TOKEN}")
        owner.settle()
        assert owner.page.url.startswith(f"{proxy[0]}/bare/data?")
        assert owner.problems == []
