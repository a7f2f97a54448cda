"""Builds a wheel, installs it away from the checkout, and fetches what the demo needs from it."""

import json
import subprocess
import tempfile
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from scripts.serving import serving

ROOT = Path(__file__).resolve().parents[1]


def uv(*arguments: str | Path) -> None:
    subprocess.run(["uv", "--quiet", *arguments], cwd=ROOT, check=True)


def fetch(address: str) -> bytes:
    with build_opener(ProxyHandler({})).open(address, timeout=120) as response:
        return bytes(response.read())


def main(folder: Path) -> None:
    venv, locked = folder / "venv", folder / "locked.txt"
    uv("build", "--out-dir", folder)  # by way of the source archive, so that is checked too
    uv("export", "--locked", "--no-dev", "--no-emit-project", "--no-hashes", "-o", locked)
    uv("venv", venv)
    uv("pip", "install", "--no-config", "--python", venv, "-c", locked, *folder.glob("*.whl"))

    with serving(folder, [str(venv / "bin" / "urmove")]) as address:
        page = (fetch(address) + fetch(address + "data")).decode()
        for asset in filter(Path.is_file, (ROOT / "assets").rglob("*")):
            name = asset.relative_to(ROOT).as_posix()
            assert fetch(address + name) == asset.read_bytes(), f"{name} is not served"
            assert asset.suffix != ".css" or name in page, f"{name} is not loaded"
        assert "main.js" in page
        assert b"masthead" in fetch(address + "_dash-layout")
        [(_, frame)] = json.loads(fetch(address + "frames"))
        assert len(frame["dots"]["place"]) > 200
        # Street names at the railway station, drawn with the bundled font.
        assert len(fetch(address + "tiles/names/light/16/37307/18969.png")) > 2000
    print("The wheel serves the demo.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
