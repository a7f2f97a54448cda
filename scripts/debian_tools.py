"""nginx and radclient, for tests. Run as a script, it installs them where apt can."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

_UNPACKED = Path(__file__).parents[1] / ".tools" / "nginx"


def find_nginx() -> str | None:
    folders = [os.environ.get("PATH", ""), "/usr/sbin", str(_UNPACKED / "usr" / "sbin")]
    return shutil.which("nginx", path=os.pathsep.join(folders))


def _unpack() -> None:
    """The package is unpacked and not installed, which would start a service on port 80."""
    with TemporaryDirectory() as folder:
        download = ["apt-get", "download", "-qq", "-o", "APT::Sandbox::User=root", "nginx"]
        if subprocess.run(download, cwd=folder).returncode and os.geteuid() == 0:
            subprocess.run(["apt-get", "update", "-qq"])
            subprocess.run(download, cwd=folder)
        for package in Path(folder).glob("*.deb"):
            _UNPACKED.mkdir(parents=True, exist_ok=True)
            subprocess.run(["dpkg-deb", "--extract", package, _UNPACKED], check=True)


def main() -> None:
    if not find_nginx() and shutil.which("apt-get"):
        _unpack()
    if not find_nginx():
        print("There is no nginx, so the tests behind a proxy are skipped.", file=sys.stderr)
    if not shutil.which("radclient") and shutil.which("apt-get") and os.geteuid() == 0:
        install = ["apt-get", "install", "-qq", "--no-install-recommends", "freeradius-utils"]
        unattended = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        if subprocess.run(install, env=unattended, capture_output=True).returncode:
            subprocess.run(["apt-get", "update", "-qq"])
            subprocess.run(install, env=unattended)
    if not shutil.which("radclient"):
        print("There is no radclient, so one test of RADIUS is skipped.", file=sys.stderr)


if __name__ == "__main__":
    main()
