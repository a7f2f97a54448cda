"""The browser for tests and benchmarks. Run as a script, it installs one if there is none."""

import os
import platform
import shutil
import subprocess
import sys

from playwright.sync_api import Browser, Error, Playwright, sync_playwright

_NAMES = ["chromium", "chromium-browser", "google-chrome"]
# No name resolves, so nothing can reach OpenStreetMap's servers, whatever a page asks for.
_LOOPBACK_ONLY = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
# Chromium draws its own address bar as web pages, which costs a second for each window.
_LEAN = ["--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup"]
# The page's modules share no globals. As an init script, this gives a test these two.
EXPOSE_DASHBOARD = """window.byId = (id) => document.getElementById(id);
addEventListener("DOMContentLoaded", async () => {
    if (!byId("_dash-config")) return;
    const root = JSON.parse(byId("_dash-config").textContent).requests_pathname_prefix;
    const main = await import(`${root}assets/scripts/main.js`);
    Object.defineProperty(window, "dashboard", { get: () => main.dashboard });
});"""


def launch(playwright: Playwright) -> Browser:
    """The one that URMOVE_CHROMIUM names; else the first that starts, on PATH or Playwright's."""
    named = os.environ.get("URMOVE_CHROMIUM")
    failures = []
    for path in [named] if named else [*filter(None, map(shutil.which, _NAMES)), None]:
        try:
            return playwright.chromium.launch(executable_path=path, args=_LOOPBACK_ONLY + _LEAN)
        except Error as error:
            failures.append(error.message.splitlines()[0])
    advice = "Check URMOVE_CHROMIUM." if named else "`python scripts/chromium.py` installs one."
    raise RuntimeError("\n".join([f"No Chromium starts. {advice}", *failures]))


def _starts() -> bool:
    with sync_playwright() as playwright:
        try:
            launch(playwright).close()
        except RuntimeError:
            return False
    return True


def _installers() -> list[list[str]]:
    download = [sys.executable, "-m", "playwright", "install", "--only-shell", "chromium"]
    if sys.platform != "linux" or not shutil.which("apt-get"):
        return [download]
    apt = ["sh", "-c", "apt-get update -qq; apt-get install -qq --no-install-recommends chromium"]
    apt = ["env", "DEBIAN_FRONTEND=noninteractive", *apt]
    if os.geteuid() != 0:
        return [download, ["sudo", *apt]] if shutil.which("sudo") else [download]
    # As root, apt needs no password and brings the libraries too. Ubuntu's package is only a snap.
    if platform.freedesktop_os_release()["ID"] == "debian":
        return [apt, download]
    return [[*download, "--with-deps"], apt]


def main() -> None:
    if _starts():
        return
    if os.environ.get("URMOVE_CHROMIUM"):
        sys.exit("The browser that URMOVE_CHROMIUM names does not start.")
    for command in _installers():
        print("Installing Chromium:", *command, file=sys.stderr)
        if subprocess.run(command).returncode == 0 and _starts():
            return
    sys.exit("Could not install Chromium. Install it or Chrome, and name it in URMOVE_CHROMIUM.")


if __name__ == "__main__":
    main()
