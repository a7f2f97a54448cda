"""Running the dashboard under waitress."""

import errno
import logging
import socket
import sys
import threading
import webbrowser
from pathlib import Path

from waitress.server import create_server

from urmove.dashboard.app import create_app
from urmove.demo import demo_workspace
from urmove.errors import UrmoveError
from urmove.workspace import Workspace

_LOOPBACK = ["127.0.0.1", "localhost"]


def run(path: Path | None, *, host: str, port: int, open_browser: bool, min_people: int) -> None:
    with _listen(host, port) as listening:  # first, so that nobody waits for the demo in vain
        server = create_app(Workspace(path or demo_workspace(), min_people=min_people)).server
        if host in _LOOPBACK:
            # Or a web page could read the data by pointing its own name at this address.
            server.config["TRUSTED_HOSTS"] = _LOOPBACK
        else:
            print(f"Anyone who can reach {host} can see this workspace.", file=sys.stderr)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # tiles always queue
        listener = create_server(server, sockets=[listening], threads=6)
        name = f"[{host}]" if ":" in host else host.replace("0.0.0.0", "127.0.0.1")
        address = f"http://{name}:{listener.effective_port}/"
        print(f"urmove is at {address} (Ctrl+C stops it)", file=sys.stderr, flush=True)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        listener.run()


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
