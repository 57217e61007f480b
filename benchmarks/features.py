"""Times every feature through the command, HTTP and Python, at a usual size and ten times that.

    python benchmarks/features.py FOLDER [--only WORD]

FOLDER has English texts named `en-*.txt`, 8 MB or more, and French ones named `fr-*.txt`. The
command starts anew each time. The server and the Python library are warm.
"""

import json
import random
import shutil
import sys
import tempfile
import time
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import httpx
import typer
from running import run, served
from saving import saved, scanned

from crosstrace import FORMATS, Client, Label, Library
from crosstrace.methods import NAMES, OWN_INDEX
from crosstrace_services.cli.terminal import print_table

# Usual sizes. Those of OCR, and of the methods that translate, are small so that they end soon.
SOURCES, SOURCE_WORDS, ESSAY_WORDS, FRENCH_WORDS, SCANNED_PAGES = 100, 1000, 3000, 150, 1
HAND_INS, HAND_IN_WORDS = 20, 300
INTERFACES = "CLI", "HTTP", "Python"
_ASSIGNMENT = "A1"

Target = Library | Client


@dataclass(frozen=True)
class Feature:
    name: str
    #: For the command.
    arguments: tuple[str | Path, ...]
    #: For a library or a client.
    call: Callable[[Target], object]
    method: str = "default"
    #: Where HTTP is not that call on a client. "" for a feature that it lacks.
    route: str | None = None


def write_inputs(texts: Path, folder: Path, scale: int) -> None:
    """A quarter of each essay is copied from the sources."""
    english, french = (_words(texts, language) for language in ("en", "fr"))
    chance, held = random.Random(scale), SOURCES * scale * SOURCE_WORDS
    fresh = (" ".join(english[at : at + 225]) for at in range(held, len(english), 225))

    def essay(words: int) -> str:
        starts = (chance.randrange(held) for _ in range(words // 300))
        return "\n\n".join(f"{next(fresh)}\n\n{' '.join(english[at : at + 75])}" for at in starts)

    for name in "sources", "hand-ins":
        (folder / name).mkdir(parents=True)
    for number, at in enumerate(range(0, held, SOURCE_WORDS)):
        text = " ".join(english[at : at + SOURCE_WORDS])
        (folder / "sources" / f"{number}.txt").write_text(text, "utf-8")
    for number in range(HAND_INS * scale):
        (folder / "hand-ins" / f"hand-in-{number}.txt").write_text(essay(HAND_IN_WORDS), "utf-8")
    saved(essay(ESSAY_WORDS * scale), folder / "essays")
    scanned(folder / "essays" / "essay.pdf", SCANNED_PAGES * scale, folder / "scan.tiff")
    with zipfile.ZipFile(folder / "essays" / "essay.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(folder / "essays" / "essay.txt", "essay.txt")
    lines = ({"name": p.name, "text": p.read_text("utf-8")} for p in folder.glob("hand-ins/*"))
    (folder / "hand-ins.jsonl").write_text("\n".join(map(json.dumps, lines)))
    (folder / "source.txt").write_text(" ".join(english[: ESSAY_WORDS * scale]), "utf-8")
    (folder / "warm.txt").write_text(" ".join(french[-3000:]), "utf-8")
    (folder / "french.txt").write_text(" ".join(french[: FRENCH_WORDS * scale]), "utf-8")


def features(folder: Path, own: Library) -> Iterator[Feature]:
    """In order: each may rely on what the earlier ones have stored in `own`."""

    def check(name: str, path: Path, method: str = "default") -> Feature:
        arguments = "check", path, "--method", method
        return Feature(name, arguments, lambda on: list(on.check_each([path])), method)

    essay, sources, hand_ins = folder / "essays/essay.txt", folder / "sources", folder / "hand-ins"
    yield Feature("add", ("add", sources), lambda on: on.add(sources))
    for path in *sorted((folder / "essays").iterdir()), folder / "hand-ins.jsonl":
        yield check(f"check {path.suffix}", path)
    yield check("check a scan", folder / "scan.tiff")
    pair = essay, folder / "source.txt"
    yield Feature("compare", ("compare", *pair), lambda on: list(on.compare_each([pair])))
    yield Feature("list", ("list",), lambda on: on.sources())
    yield Feature("reindex", ("reindex",), lambda _: own.reindex(), route="")
    yield Feature(
        "keep an assignment",
        ("check", hand_ins, "--keep", "--assignment", _ASSIGNMENT),
        lambda on: list(on.check_each([hand_ins], Label(assignment=_ASSIGNMENT), keep=True)),
    )
    view = "assignment", _ASSIGNMENT
    yield Feature("assignment view", view, lambda on: on.cases.assignment(_ASSIGNMENT))
    id_ = str(own.check(essay, Label(author="s1"), keep=True).id)
    for name in FORMATS:
        yield Feature(
            f"report as {name}",
            ("report", id_, "--format", name, "--out", folder / "reports"),
            partial(_render, id_, name),
            route=f"/v1/checks/{id_}/report?format={name}",
        )
    yield Feature("erase", ("erase", "--author", "s1"), lambda on: on.privacy.erase("s1"))
    yield Feature("remove", ("remove", "7.txt"), lambda on: on.remove("7.txt"))
    for method in NAMES:
        yield check(f"{method}, first use", folder / "sources" / "1.txt", method)
        yield check(method, folder / "french.txt", method)


def time_all(folder: Path, interface: str, only: str) -> Iterator[tuple[str, float]]:
    path = folder / interface
    libraries = {name: Library(path, method=name) for name in NAMES}
    with served(path) if interface == "HTTP" else nullcontext(("", "")) as (url, key):
        targets: dict[str, Target] = {
            name: Client(url, key, method=name) if url else libraries[name] for name in NAMES
        }
        list(targets["default"].compare_each([(folder / "warm.txt", folder / "source.txt")]))
        for feature in features(folder, libraries["default"]):
            is_needed = feature.name in ("add", "keep an assignment") or only in feature.name
            if not is_needed or (interface == "HTTP" and feature.route == ""):
                continue
            target = targets[feature.method]
            start = time.perf_counter()
            if interface == "CLI":
                run(*feature.arguments, *("--library", path) * (feature.name != "compare"))
            elif interface == "HTTP" and feature.route:
                headers = {"Authorization": f"Bearer {key}"}
                httpx.get(url + feature.route, headers=headers, timeout=120).raise_for_status()
            else:
                if "first use" in feature.name and url and feature.method in OWN_INDEX:
                    target.methods.enable(feature.method)
                feature.call(target)
            yield feature.name, time.perf_counter() - start
    shutil.rmtree(path)


def main(texts: Path, only: str = "") -> None:
    cells: dict[str, dict[tuple[str, int], float]] = defaultdict(dict)
    columns = [(interface, scale) for interface in INTERFACES for scale in (1, 10)]
    run("prepare", "en", "fr", "--all")
    with tempfile.TemporaryDirectory() as scratch:
        for scale in 1, 10:
            write_inputs(texts, folder := Path(scratch, str(scale)), scale)
            for interface in INTERFACES:
                for name, seconds in time_all(folder, interface, only):
                    cells[name][interface, scale] = seconds
                    print(f"{interface} {scale}x, {name}: {seconds:.2f} s", file=sys.stderr)
    rows = [
        (name, *(f"{own[c]:.2f}" if c in own else "" for c in columns))
        for name, own in cells.items()
    ]
    print_table([("SECONDS", *(f"{name} {scale}x" for name, scale in columns)), *rows])


def _render(id_: str, format: str, on: Target) -> bytes:
    return FORMATS[format].encode(on.cases.report(id_))


def _words(texts: Path, language: str) -> list[str]:
    paths = sorted(texts.glob(f"{language}-*.txt"))[-200:]
    return [word for path in paths for word in path.read_text("utf-8").split()]


if __name__ == "__main__":
    typer.run(main)
