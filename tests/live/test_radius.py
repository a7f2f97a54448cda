import os
import re
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pandas as pd
import pytest
from dashboard.viewer import scene
from tiny_logs import ACCESS_POINTS, INPUTS, everything, values

import urmove
from scripts.radius_client import attributes, is_reply_to, request, send_all
from scripts.serving import URMOVE
from urmove.dashboard.server.app import create_app
from urmove.dashboard.server.radius import receiving_radius
from urmove.dashboard.server.tokens import Tokens
from urmove.store.transaction import changing

SECRET = b"shared"
NINE = int(pd.Timestamp("2024-03-14 09:00Z").timestamp())


@pytest.fixture
def city(tmp_path):
    return urmove.import_logs(
        tmp_path / "city", access_points=ACCESS_POINTS, timezone="UTC", min_people=1, quiet=True
    )


def event(status, device="ann", ap="A", minute=0, nas="one", **more):
    told = {"device": device, "called": f"{ap}:City", "session": f"{device}-{ap}"}
    return attributes(status, **told | {"nas": nas, "stamp": NINE + 60 * minute} | more)


def send(city, *bodies):
    """Each call is a new start of the server."""
    with receiving_radius(city, "127.0.0.1", 0, SECRET) as port:
        for body in bodies:
            send_all(port, SECRET, [body])


def minutes(city):
    stats = city.stats()
    return {ap: seconds / 60 for ap, seconds in values(stats, "ap", "mean_duration_s") if seconds}


@contextmanager
def udp_socket(timeout_s):
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.settimeout(timeout_s)
        yield udp


def test_packets_give_what_a_file_of_them_gives(tmp_path):
    table, file = INPUTS / "networks/aps.csv", INPUTS / "networks/radius_packets.csv"
    live, whole = (
        urmove.import_logs(tmp_path / name, logs, access_points=table, min_people=1, quiet=True)
        for name, logs in [("live", []), ("whole", [file])]
    )
    statuses = {"Start": "start", "Stop": "stop", "Interim-Update": "update"}
    bodies = [
        attributes(statuses[status], stamp=stamp, user=user, device=device, called=called)
        + (b"" if pd.isna(seconds) else attributes("stop", session_s=int(seconds))[6:])
        for stamp, status, user, device, called, seconds in pd.read_csv(file).to_numpy()
    ]
    send(live, *bodies)
    assert everything(live) == everything(whole)
    assert b"00-5E-00-53" not in b"".join(f.read_bytes() for f in live.path.rglob("*.parquet"))


def test_the_delay_counts_back_unless_the_sender_has_a_clock(city):
    now_s = time.time()
    told = {"called": "A", "delay": 600}
    send(
        city,
        attributes("stop", device="ann", session_s=60, **told),
        attributes("stop", device="bob", session_s=60, stamp=946_684_800, **told),  # in 2000
        attributes("stop", device="cat", session_s=60, stamp=int(now_s) + 3600, **told),
    )
    start, end = city.period
    assert start.timestamp() == pytest.approx(now_s - 660, abs=30)
    assert end.timestamp() == pytest.approx(now_s - 600, abs=30)
    send(city, event("start", "dan", delay=600))
    assert city.period[0].timestamp() == NINE


def test_a_packet_sent_again_is_answered_and_counts_once(city):
    told = {"device": "ann", "called": "A", "session": "1", "session_s": 60}
    send(city, *(attributes("stop", delay=delay, **told) for delay in (0, 0, 3, 9)))
    assert city.manifest.totals.rows == 1


@pytest.mark.parametrize(
    ("status", "at", "expected"), [("off", 5, 5), ("off", 300, 300), ("on", 5, 5), ("on", 300, 15)]
)
def test_on_and_off_end_only_that_senders_open_sessions(city, status, at, expected):
    send(
        city,
        event("start"),
        event("start", "bob", "B", nas="two"),
        event("start", "cat", "C"),
        event("stop", "cat", "C", 2, session_s=120),
    )
    send(city, attributes(status, nas="one", stamp=NINE + 60 * at))
    assert minutes(city) == {"A": expected, "B": 15, "C": 2}


def test_an_access_point_may_be_listed_by_its_own_name(city):
    send(city, event("start", ap="00-11-22-33-44-55", nas="B"))
    assert minutes(city) == {"B": 15}


def test_forged_and_malformed_packets_get_no_answer_and_store_nothing(city, caplog):
    good = request(event("start", "bob", proxy_state=b"via", called=b"A:Caf\xe9"), SECRET, 9)
    forged = request(event("start"), b"guess")
    bad = [
        forged,
        good[:-1] + b"x",
        good[:30],
        b"",
        request(event("start"), SECRET, code=1),
        request(event("start")[6:], SECRET),
        request(event("start") + b"\x29\x01", SECRET),
        request(event("start", delay=b"x"), SECRET),
        request(event("start") + b"\x1a\x08\0\0\0\x09\x01\0"[:5], SECRET),
    ]
    with receiving_radius(city, "127.0.0.1", 0, SECRET) as port, udp_socket(30) as udp:
        for packet in [*bad, good]:
            udp.sendto(packet, ("127.0.0.1", port))
        reply = udp.recv(4096)
    assert is_reply_to(good, reply, SECRET) and reply.endswith(b"via")
    assert city.manifest.totals.rows == 1
    assert caplog.text.count("do not match URMOVE_RADIUS_SECRET") == 1


def test_a_packet_waits_for_an_import_unanswered(city):
    packet = request(event("start"), SECRET)
    with receiving_radius(city, "127.0.0.1", 0, SECRET) as port, udp_socket(0.5) as udp:
        with changing(city.path, lambda: None):
            udp.sendto(packet, ("127.0.0.1", port))
            with pytest.raises(TimeoutError):
                udp.recv(4096)
        udp.settimeout(30)
        assert is_reply_to(packet, udp.recv(4096), SECRET)
        assert city.manifest.totals.rows == 1


def test_only_the_owner_is_told_that_the_feed_is_quiet(city, monkeypatch):
    send(city, event("start"))
    tokens = Tokens("owner")
    app = create_app(city, tokens).server

    def shown(token):
        client = app.test_client()
        client.get(f"/?token={token}")
        return str(scene(client, live=1))

    assert "The last row came at" in shown(tokens.owner)
    assert "gone quiet" not in shown(tokens.owner)
    later_ns = time.time_ns() + 16 * 60 * 10**9
    monkeypatch.setattr(time, "time_ns", lambda: later_ns)
    assert "The feed has gone quiet" in shown(tokens.owner)
    assert "last row came" not in shown(tokens.read_only)


def serve(city, secret):
    command = [*URMOVE, "serve", city.path, "--no-browser", "--port", "0", "--radius", "0"]
    settings = os.environ | {"URMOVE_RADIUS_SECRET": secret}
    return subprocess.Popen(command, env=settings, stderr=subprocess.PIPE, text=True)


def test_it_will_not_start_without_a_secret(city):
    with serve(city, "") as server:
        assert "URMOVE_RADIUS_SECRET" in server.stderr.read()
    assert server.returncode == 1


@pytest.mark.skipif(not shutil.which("radclient"), reason="it needs freeradius-utils")
def test_what_radclient_was_answered_survives_a_kill(city):
    packets = "\n".join(
        f'Acct-Status-Type=Stop,Calling-Station-Id="d{n}",Called-Station-Id="A:City",'
        f'Acct-Session-Id="{n}",Acct-Session-Time=120,Event-Timestamp={NINE + n}\n'
        for n in range(300)
    )
    with serve(city, SECRET.decode()) as server:
        try:
            port = next(filter(None, (re.search(r"UDP port (\d+)", s) for s in server.stderr)))[1]
            command = ["radclient", "-q", "-p", "100", f"127.0.0.1:{port}", "acct", SECRET.decode()]
            subprocess.run(command, input=packets, text=True, check=True)
        finally:
            server.kill()
    assert values(city.stats(), "people", "mean_duration_s")[0] == (300, 120)
