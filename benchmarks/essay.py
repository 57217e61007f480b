"""How long a warm gateway takes for one essay of 3,000 words, beside the baseline.

    python benchmarks/essay.py COLLECTION

The essays are the first 3,000 words of the collection's suspicious texts. Each is timed from its
upload until its report has arrived. With CROSSTRACE_URL set, they go to that gateway, whose tenant
should be empty; otherwise to `crosstrace serve`.
"""

import re
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path

import baseline
import numpy as np
import typer
from running import served

from crosstrace import Client, Settings
from crosstrace.models.loader import Models

_FIRST_WORDS = re.compile(r"(?:\S+\s+){3000}")
# A third of the essays only warm the servers.
_WARMING = 3


def main(collection: Path) -> None:
    settings = Settings()
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "essays")).mkdir()
        for path in sorted((collection / "susp").iterdir()):
            if essay := _FIRST_WORDS.match(path.read_text("utf-8")):
                (folder / path.name).write_text(essay[0], "utf-8")
        paths, seconds = sorted(folder.iterdir()), []
        place = nullcontext((None, None)) if settings.url else served(Path(scratch, "library"))
        with place as (url, key), Client(url, key) as client:
            client.add(collection / "src")
            for path in paths:
                start = time.perf_counter()
                client.check(path)
                seconds.append(time.perf_counter() - start)
        speed = baseline.speed(folder, Models(settings))
        theirs = [path.stat().st_size / speed for path in paths]
    ours, encoding = np.array([seconds, theirs])[:, len(paths) // _WARMING :]
    print(f"{len(ours)} essays; the baseline encodes one in {np.median(encoding):.2f} s")
    for name, share in ("median", 50), ("slowest tenth", 90):
        ratio = 1 / np.percentile(ours / encoding, share)
        print(f"{name}: {np.percentile(ours, share):.2f} s, 1/{ratio:.1f} of that")


if __name__ == "__main__":
    typer.run(main)
