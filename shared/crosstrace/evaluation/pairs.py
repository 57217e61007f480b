"""PAN's list of pairs to compare: a suspicious file's name and a source's on each line."""

from pathlib import Path

from crosstrace.errors import Damaged, Empty, NotFound
from crosstrace.formats.plain import decode


def read_pairs(path: Path, susp: Path, src: Path) -> list[tuple[Path, Path]]:
    """A tab may separate the names, so that they can hold spaces."""
    try:
        text = decode(path.read_bytes())
    except OSError as error:
        raise NotFound(f"cannot read {path}: {error.strerror}") from error
    pairs = []
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        names = line.split("\t" if "\t" in line else None)
        if len(names) == 2:
            pairs.append((susp / names[0].strip(), src / names[1].strip()))
        elif names:
            raise Damaged(f"{path}, line {number}: expected two file names")
    if not pairs:
        raise Empty(f"{path} lists no pairs")
    return pairs
