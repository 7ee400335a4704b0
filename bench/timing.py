"""The rule for repeats, as in main.go."""

import time
from collections.abc import Callable

WORTH_REPEATING = 0.4


def fastest(work: Callable[[], object]) -> float:
    times: list[float] = []
    while not times or (len(times) < 3 and min(times) < WORTH_REPEATING):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)
