"""Running the dashboard under waitress."""

import logging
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
    server = create_app(Workspace(path or demo_workspace(), min_people=min_people)).server
    if host in _LOOPBACK:
        # Or a web page could read the data by pointing its own name at this address.
        server.config["TRUSTED_HOSTS"] = _LOOPBACK
    else:
        print(f"Anyone who can reach {host} can see this workspace.", file=sys.stderr)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # tiles always queue
    try:
        listener = create_server(
            server, host=host.replace("localhost", "127.0.0.1"), port=port, threads=6
        )
    except (OSError, ValueError) as error:
        raise UrmoveError(
            f"Could not listen on {host}:{port}: {error}. Try `urmove serve --port {port + 1}`."
        ) from error
    address = f"http://{host.replace('0.0.0.0', '127.0.0.1')}:{listener.effective_port}/"
    print(f"urmove is at {address} (Ctrl+C stops it)", file=sys.stderr, flush=True)
    if open_browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    listener.run()
