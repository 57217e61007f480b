"""The queues of `crosstrace serve`, in its own memory. After a restart the sweeper refills them."""

import threading
from collections import deque
from collections.abc import Callable, Mapping
from itertools import product

from crosstrace.jobs.job import Message, Stage


class ThreadQueue:
    def __init__(self) -> None:
        # Later stages first, so that jobs end one by one and not all at the last moment.
        self._lanes: dict[tuple[str, bool], deque[Message]] = {
            lane: deque() for lane in product(reversed(Stage), (False, True))
        }
        self._changed = threading.Condition()
        self._bulk_first = False

    def send(self, message: Message) -> None:
        with self._changed:
            self._lanes[message[0].stage, message[0].is_bulk].append(message)
            self._changed.notify()

    def depths(self) -> Mapping[tuple[str, bool], int]:
        with self._changed:
            return {lane: len(waiting) for lane, waiting in self._lanes.items()}

    def consume(self, run: Callable[[Message], None], threads: int) -> None:
        """Returns at once. The threads end with the process; what they held is leased."""

        def loop() -> None:
            while True:
                run(self._take())

        for _ in range(threads):
            threading.Thread(target=loop, daemon=True).start()

    def _take(self) -> Message:
        with self._changed:
            self._changed.wait_for(lambda: any(self._lanes.values()))
            # The two kinds of lane take turns, so neither starves.
            self._bulk_first = not self._bulk_first
            filled = [lane for lane, waiting in self._lanes.items() if waiting]
            lane = min(filled, key=lambda lane: lane[1] != self._bulk_first)
            return self._lanes[lane].popleft()
