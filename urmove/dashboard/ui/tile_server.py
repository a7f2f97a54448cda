"""A city's own tile server, in place of the street map that urmove would show."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from urmove.errors import UrmoveError

_EXAMPLE = "https://tiles.example.org/{z}/{x}/{y}.png"
_PLACEHOLDER = re.compile(r"\{(?:[zxysr]|-y)\}")  # those that Leaflet fills in


@dataclass(frozen=True)
class TileServer:
    url: str
    credit: str  # plain text


def tile_server(url: str, credit: str | None = None) -> TileServer:
    """Check the address of some XYZ tiles. With no credit, the map names their host."""
    try:
        parts = urlsplit(url)
        is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_web = False
    if not is_web or not url.isprintable() or " " in url:
        raise UrmoveError(f"The tiles need a web address with no spaces, like {_EXAMPLE}.")
    if parts.username is not None:
        raise UrmoveError("Every viewer is sent the tiles' address, so it cannot hold a password.")
    if not ("{z}" in url and "{x}" in url and ("{y}" in url or "{-y}" in url)):
        raise UrmoveError(f"The tiles' address needs {{z}}, {{x}} and {{y}}, like {_EXAMPLE}.")
    if set(_PLACEHOLDER.sub("", url)) & set("{}"):
        raise UrmoveError(
            "Only {z}, {x}, {y}, {-y}, {s} and {r} are filled in. Write out the rest of the tiles' "
            "address."
        )
    host = str(parts.hostname).removeprefix("{s}.")
    return TileServer(url, " ".join((credit or "").split()) or f"Map from {host}")
