"""A LinUCB round beside MABWiser's, and a recommendation over HTTP."""

import json
import shutil
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.bench import Bench, timed_ms
from benchmarks.client import Client
from benchmarks.report import percentile, print_table
from scripts.serving import serving
from urmove.recommend.learner import Learner, Settings
from urmove.recommend.linucb import LinUCB

_SERVICES, _FEATURES, _ROUNDS, _USERS = 200, 30, 200, 200


def rounds(seed: int) -> list[list[str]]:
    """A round scores every service, picks one and learns its reward."""
    from mabwiser.mab import MAB, LearningPolicy

    random = np.random.default_rng(seed)
    contexts, rewards = random.random((_ROUNDS, _FEATURES)), random.random((_ROUNDS, _SERVICES))
    ours, peer = (
        LinUCB(_SERVICES, _FEATURES, ridge=1),
        MAB(list(range(_SERVICES)), LearningPolicy.LinUCB(alpha=1, l2_lambda=1)),
    )
    whole = Learner(np.arange(_SERVICES) % 20, np.zeros(_FEATURES), Settings())
    known, liked = random.random((_SERVICES, _FEATURES)), random.random(_SERVICES)
    peer.fit(list(range(_SERVICES)), liked, known)
    for step in zip(range(_SERVICES), known, liked, strict=True):
        ours.learn(*step)
    picks: dict[str, list[int]] = {
        "MABWiser": [],
        "urmove": [],
        "urmove, with categories and the penalty": [],
    }

    def theirs(x: np.ndarray, reward: np.ndarray) -> int:
        pick = peer.predict([x])
        peer.partial_fit([pick], [reward[pick]], [x])
        return pick

    def plain(x: np.ndarray, reward: np.ndarray) -> int:
        ours.learn(pick := int(np.add(*ours.judge(x)).argmax()), x, reward[pick])
        return pick

    def full(x: np.ndarray, reward: np.ndarray) -> int:
        whole.learn(pick := int(whole.judge(x).score.argmax()), x, reward[pick])
        return pick

    times_ms = []
    for made, play in zip(picks.values(), (theirs, plain, full), strict=True):
        total_ms = timed_ms(lambda: made.extend(map(play, contexts, rewards, strict=True)))
        times_ms.append(total_ms / _ROUNDS)
    assert picks["MABWiser"] == picks["urmove"], "they pick different services"
    return [
        [name, f"{ms:.3f}", f"{times_ms[0] / ms:.0f}×"]
        for name, ms in zip(picks, times_ms, strict=True)
    ]


def over_http(bench: Bench, folder: Path) -> list[list[str]]:
    aps = np.random.default_rng(bench.seed).integers(1, 250, _USERS)
    rows = [
        f"guest{n},a{ap:03},2026-05-20 12:00:{n % 60:02},{20 + n % 50}" for n, ap in enumerate(aps)
    ]
    with serving(bench.cache, workspace=folder) as address:
        portal, offers, asked_ms = Client(address), [], []
        portal.ask("api/sessions", "\n".join(["user,ap,start,age", *rows]).encode())
        for n in range(_USERS):
            path = f"api/recommendations?user=guest{n}"
            asked_ms.append(timed_ms(lambda: offers.append(portal.ask(path))))
        ids = [offer["id"] for text in offers for offer in json.loads(text)["recommendations"][:1]]
        bodies = [json.dumps({"id": id_, "reward": 1}).encode() for id_ in ids]
        told_ms = [timed_ms(lambda: portal.ask("api/feedback", body)) for body in bodies]
    return [
        [name, f"{ms[0]:.0f}", f"{median(ms[1:]):.1f}", f"{percentile(ms[1:], 0.95):.1f}"]
        for name, ms in {"a recommendation": asked_ms, "feedback": told_ms}.items()
    ]


def run(bench: Bench) -> None:
    title = f"A LinUCB round, {_SERVICES} services and {_FEATURES} features; the target is 100×"
    print_table(title, ["by", "ms", "against MABWiser"], rounds(bench.seed))
    with TemporaryDirectory(dir=bench.cache) as scratch:
        rows = over_http(bench, Path(shutil.copytree(bench.demo(), Path(scratch, "demo"))))
    title = f"Over HTTP on the demo, {_USERS} users at random places, in ms; the target is 20"
    print_table(title, ["request", "first", "median", "95th percentile"], rows)
