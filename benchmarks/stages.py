"""What each process of a local cluster has spent."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil


@contextmanager
def costs_printed(cluster: Path | None, units: float, unit: str) -> Iterator[None]:
    """CPU seconds over `units`, and the memory of each service's largest process."""
    if not cluster:
        yield
        return
    before = _costs(cluster)
    yield
    after = _costs(cluster)
    spent = {name: (after[name][0] - before[name][0]) / units for name in after}
    listed = (f"{name} {spent[name]:.3g} ({after[name][1]:.0f} MiB)" for name in sorted(after))
    print(f"CPU, {unit}: {sum(spent.values()):.3g} in all;", ", ".join(listed))


def _costs(cluster: Path) -> dict[str, tuple[float, float]]:
    costs = {}
    for file in cluster.glob("*.pid"):
        main = psutil.Process(int(file.read_text()))
        family = [main, *main.children(recursive=True)]
        seconds = sum(sum(each.cpu_times()[:4]) for each in family)
        costs[file.stem] = seconds, max(each.memory_info().rss for each in family) / 2**20
    return costs
