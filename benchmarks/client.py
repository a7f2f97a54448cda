"""The requests that a browser or a portal makes, over one kept-alive connection."""

import json
import os
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlsplit

TOKEN = os.environ["URMOVE_TOKEN"] = "benchmark"  # for the servers that the benchmarks start


class Client:
    def __init__(self, address: str) -> None:
        self._connection = HTTPConnection(urlsplit(address).netloc, timeout=600)

    def close(self) -> None:
        self._connection.close()

    def ask(self, path: str, body: bytes | None = None) -> bytes:
        headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
        self._connection.request("POST" if body else "GET", f"/{path}", body, headers)
        response = self._connection.getresponse()
        content = response.read()
        if response.status != 200:
            raise RuntimeError(f"{path}: {response.status} {content[:200]!r}")
        return content

    def scene(self, **view: object) -> dict[str, Any]:
        asked = {
            "output": "scene.data",
            "outputs": {"id": "scene", "property": "data"},
            "inputs": [{"id": "view", "property": "data", "value": view}],
        }
        answer = json.loads(self.ask("_dash-update-component", json.dumps(asked).encode()))
        scene = json.loads(answer["response"]["scene"]["data"])
        if "error" in scene:
            raise RuntimeError(scene["error"])
        return scene
