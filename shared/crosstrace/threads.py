"""Runs work on several cores. The kernels, the index and the encoder all release the GIL."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

_In = TypeVar("_In")
_Out = TypeVar("_Out")


def with_spare(cores: int) -> int:
    """One thread more, so that no core is idle while another thread waits."""
    return cores + (cores > 1)


def count_some(items: Iterator[_In], most: int) -> tuple[int, Iterator[_In]]:
    """How many there are, up to `most`, and all of them still to come."""
    first = list(islice(items, most))
    return len(first), chain(first, items)


def map_in_order(
    work: Callable[[_In], _Out], items: Iterable[_In], threads: int
) -> Generator[_Out, None, None]:
    """Like `map`. It reads only a few items ahead, so memory stays flat however many there are."""
    if threads == 1:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(threads)
    running: deque[Future[_Out]] = deque()
    try:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def map_behind(work: Callable[[_In], _Out], items: Iterable[_In]) -> Generator[_Out, None, None]:
    """Like `map`, on one other thread, so that each item is worked on while the next is made."""
    with ThreadPoolExecutor(1) as pool:
        running: list[Future[_Out]] = []
        for item in items:
            yield from (each.result() for each in running)
            running = [pool.submit(work, item)]
        yield from (each.result() for each in running)
