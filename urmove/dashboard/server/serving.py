"""Starting the dashboard, and printing its links."""

import errno
import ipaddress
import secrets
import signal
import socket
import sys
import time
import webbrowser
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import ifaddr
import segno

from urmove.common.defaults import DEFAULT_MIN_PEOPLE
from urmove.common.tasks import in_background
from urmove.dashboard.server.access import LOOPBACK
from urmove.dashboard.server.app import create_app
from urmove.dashboard.server.http_server import serve_on
from urmove.dashboard.server.kept_limit import kept_min_people
from urmove.dashboard.server.tokens import Tokens
from urmove.dashboard.server.warming import warm_up
from urmove.dashboard.server.workspace_list import folder_called
from urmove.dashboard.ui.page import Page
from urmove.dashboard.ui.tile_server import TileServer
from urmove.demo import demo_workspace
from urmove.errors import UrmoveError
from urmove.pipeline.retention import retire_if_due
from urmove.workspace import Workspace
lazy from urmove.dashboard.server.radius import radius_secret, receiving_radius

_RETENTION_CHECK_S = 600


def run(
    path: Path | None,
    *,
    host: str = "127.0.0.1",
    port: int = 8050,
    open_browser: bool = True,
    min_people: int = DEFAULT_MIN_PEOPLE,
    pages: Sequence[Page[Any]] = (),
    tiles: TileServer | None = None,
    radius_port: int | None = None,
) -> None:
    """Serves a workspace, or the demo, as `urmove serve` does, with any `pages` of your own."""
    tokens = Tokens.from_setting()
    if tokens is None and host not in LOOPBACK:
        tokens = Tokens(secrets.token_hex(16))
    secret = b"" if radius_port is None else radius_secret()
    # The port is taken first, so that nobody waits for the demo in vain.
    with _listen(host, port) as listening, ExitStack() as running:
        city = Workspace(folder_called(path) if path else demo_workspace(), min_people=min_people)
        port = listening.getsockname()[1]
        hosts = _network_addresses() if host in ("0.0.0.0", "::") else [host]
        network_roots = [_address(each, port, None) for each in hosts if each not in LOOPBACK]
        app = create_app(city, tokens, pages=pages, network_roots=network_roots, tiles=tiles)
        own_host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        address = _address(own_host, port, tokens.owner if tokens else None)
        lines = [f"urmove is at {address} (Ctrl+C stops it)"]
        if tokens:
            shared = [_address(each, port, tokens.read_only) for each in hosts]
            lines.append(f"That link is the owner's. The audience's, read-only, is {shared[0]}")
            lines += [f"or, on another network, {link}" for link in shared[1:]]
        if radius_port is not None:
            taken = running.enter_context(receiving_radius(city, host, radius_port, secret))
            lines.append(f"It takes RADIUS accounting on UDP port {taken} of {host}.")
        if (kept := kept_min_people(city.path)) > min_people:
            lines.append(f"The privacy limit is {kept} people, as it was set on the Data page.")
        print("\n".join(lines), file=sys.stderr, flush=True)
        if tokens and network_roots and sys.stderr.isatty():
            segno.make(shared[0], micro=False).terminal(sys.stderr, compact=True)
        if open_browser:
            in_background(lambda: webbrowser.open(address))
        in_background(lambda: _warm_up(city))
        in_background(lambda: _retire_daily(city))
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that uploads are deleted
        with suppress(KeyboardInterrupt):
            serve_on(listening, app.server)


def _warm_up(city: Workspace) -> None:
    with suppress(UrmoveError):  # the page will say it
        warm_up(city)


def _retire_daily(city: Workspace) -> None:
    """Old rows must go even while no new ones come."""
    while True:
        try:
            retire_if_due(city.path)
        except UrmoveError as error:
            print(f"Old rows could not be forgotten. {error}", file=sys.stderr, flush=True)
        time.sleep(_RETENTION_CHECK_S)


def _network_addresses() -> list[str]:
    """Phones seldom know a computer by its name. 192.168.x.x, as on most Wi-Fi, comes first."""
    found = [
        ipaddress.ip_address(str(ip.ip))
        for card in ifaddr.get_adapters()
        for ip in card.ips
        if ip.is_IPv4
    ]
    usable = [str(ip) for ip in found if not (ip.is_loopback or ip.is_link_local)]
    return sorted(usable, key=lambda ip: not ip.startswith("192.168.")) or [socket.gethostname()]


def _address(host: str, port: int, token: str | None) -> str:
    query = f"?{urlencode({'token': token})}" if token else ""
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/{query}"


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise UrmoveError(
                f"Port {port} is in use. Choose another with `urmove serve --port`."
            ) from error
        raise UrmoveError(f"Could not listen on {host}:{port}: {error.strerror}.") from error
