"""What a reverse proxy says about a request, and where the browser finds the dashboard.

Anyone can send these headers, so they never give a right. They only take one away, or change
what the sender's own browser is told.
"""

import re

import flask

_FORWARDING_HEADER = re.compile(r"(?i)forwarded|via|x-real-ip|x-forwarded-.*")
_FORWARDED_OVER_HTTPS = re.compile(r'(?i)\bproto="?https\b')
_PLAIN_PATH = re.compile(r"(/[\w~-][\w.~-]*)+", re.ASCII)


def is_forwarded(request: flask.Request) -> bool:
    # Told to add no header, nginx still shows itself by HTTP/1.0, which no browser speaks.
    if request.environ.get("SERVER_PROTOCOL") == "HTTP/1.0":
        return True
    return any(_FORWARDING_HEADER.fullmatch(name) for name, _ in request.headers)


def is_https(request: flask.Request) -> bool:
    """Whether the browser's own connection is encrypted."""
    return (
        request.is_secure
        or _first(request, "X-Forwarded-Proto").lower() == "https"
        or bool(_FORWARDED_OVER_HTTPS.search(_first(request, "Forwarded")))
    )


def is_from_another_site(request: flask.Request) -> bool:
    """A proxy may change the Host header, but a page cannot forge Sec-Fetch-Site."""
    origin = request.headers.get("Origin")
    if origin is None or request.headers.get("Sec-Fetch-Site") == "same-origin":
        return False
    own_hosts = request.host, _first(request, "X-Forwarded-Host") or request.host
    return origin.partition("://")[2] not in own_hosts


def stated_prefix(request: flask.Request) -> str:
    """The path that the proxy says it took off, like /urmove, or else nothing."""
    prefix = _first(request, "X-Forwarded-Prefix").rstrip("/")
    return prefix if _PLAIN_PATH.fullmatch(prefix) else ""


def root_seen_from(request: flask.Request) -> str:
    """The dashboard's root, as a link from the page. A relative link suits any prefix."""
    if prefix := stated_prefix(request):
        return f"{prefix}{request.script_root}/"
    return "../" * (request.path.count("/") - 1) or "./"


def _first(request: flask.Request, header: str) -> str:
    """Each proxy on the way may add a value. The first is the one nearest the browser."""
    return request.headers.get(header, "").split(",")[0].strip()
