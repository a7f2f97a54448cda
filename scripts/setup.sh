# Sourced by the other scripts, which set $root first. Puts uv on PATH, installing it if need be.

PATH=$PATH:$root/.tools/bin
if ! command -v uv >/dev/null; then
    python=$(command -v python3 || command -v python) || {
        echo "urmove needs Python 3.15 or later: https://www.python.org/downloads/" >&2
        exit 1
    }
    echo "Installing uv into $root/.tools" >&2
    "$python" -m venv --clear "$root/.tools"
    "$root/.tools/bin/python" -m pip install --quiet --disable-pip-version-check uv
fi

# Rather than changing folder, so that paths in the caller's arguments keep their meaning.
export UV_PROJECT="$root"
