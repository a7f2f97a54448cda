"""Thirty viewers of the demo, each changing their view every two seconds."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from urllib.parse import urlencode

from benchmarks.bench import Bench, timed_ms
from benchmarks.client import Client
from benchmarks.report import percentile, print_table
from scripts.serving import peak_mb, running

_VIEWERS, _EVERY_S, _ACTIONS = 30, 2, 45
_CHOICES = {
    "minute": range(480, 1200, 15),
    "day": [f"2026-05-{day}" for day in range(12, 20)],
    "overlay": ["density", "duration", "language", "age", "gender"],
    "place": [None, *(f"a{number:03}" for number in range(1, 250, 5))],
    "page": ["explore", "explore", "explore", "routes", "routes", "forecast"],
    "minutes": [15, 15, 60, 180],
    "by": ["ap", "ap", "zone"],
}


def viewer(address: str, seed: int) -> list[tuple[dict[str, object], dict[str, object], float]]:
    """Each view, its scene and how long that took. As a page does, it also fetches frames."""
    dice, client, view, done = random.Random(seed), Client(address), {}, []
    began_s = time.monotonic() + dice.uniform(0, _EVERY_S)
    for action in range(_ACTIONS):
        time.sleep(max(began_s + action * _EVERY_S - time.monotonic(), 0))
        (field,) = dice.choices(list(_CHOICES), [4, 1, 2, 2, 2, 1, 1])
        view = view | {field: dice.choice(_CHOICES[field])}
        scenes = []
        took_ms = timed_ms(lambda: scenes.append(client.scene(**view)))
        done.append((view, scenes[0], took_ms))
        if field == "minute" and view.get("page") != "forecast":
            client.ask(f"frames?around=5&{urlencode(view)}")
    client.close()
    return done


def run(bench: Bench) -> None:
    with (
        running(bench.cache, workspace=bench.demo()) as (address, server),
        ThreadPoolExecutor(_VIEWERS) as pool,
    ):
        Client(address).scene()
        time.sleep(10)  # while the room connects
        room = [pool.submit(viewer, address, bench.seed + number) for number in range(_VIEWERS)]
        memory_mb = []
        for _ in range(3):
            time.sleep(_EVERY_S * _ACTIONS / 3)
            memory_mb.append(f"{peak_mb(server.pid, 'VmRSS'):,.0f}")
        actions = [action for each in room for action in each.result()]  # an error is raised here
    with running(bench.cache, workspace=bench.demo()) as (address, _):
        alone, sample = Client(address), random.Random(bench.seed).sample(actions, 40)
        differ = sum(alone.scene(**view)["frames"] != scene["frames"] for view, scene, _ in sample)
    times_ms = [took_ms for *_, took_ms in actions]
    row = [f"{len(actions):,}", f"{median(times_ms):,.0f}", f"{percentile(times_ms, 0.95):,.0f}"]
    header = [
        "answers",
        "median, ms",
        "95th percentile",
        "of 40, unlike a lone viewer's",
        "MB after 30, 60 and 90 s",
    ]
    print_table(
        "A workshop; the target is 500 ms", header, [[*row, str(differ), ", ".join(memory_mb)]]
    )
