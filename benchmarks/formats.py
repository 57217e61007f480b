"""Times extraction beside the whole check, for each format, at 30 and at 300 pages.

    python benchmarks/formats.py COLLECTION

The pages are the collection's suspicious texts, saved by pandoc and LibreOffice.
"""

import sys
import tempfile
import time
from pathlib import Path

import psutil
from saving import saved

from crosstrace import Library, extract
from crosstrace.formats import sandbox

_PAGE_CHARACTERS = 3000


def parser_mebibytes() -> float:
    """The most that any parser has held."""
    statuses = (
        Path(f"/proc/{each.pid}/status").read_text() for each in psutil.Process().children()
    )
    return max((int(each.split("VmHWM:")[1].split()[0]) / 1024 for each in statuses), default=0)


def main(collection: Path) -> None:
    text = "\n\n".join(path.read_text("utf-8") for path in sorted(collection.glob("susp/*.txt")))
    with tempfile.TemporaryDirectory() as name, Library(Path(name) / "library") as library:
        library.add(collection / "src")
        library.check(extract("warm-up", text[-50_000:].encode()))
        print("format  pages  extraction s  parser MiB  whole check s  share")
        for pages in 30, 300:
            for path in saved(text[: pages * _PAGE_CHARACTERS], Path(name) / str(pages)):
                sandbox.end_parsers()
                start = time.perf_counter()
                document = extract(path.name, path.read_bytes())
                extracted = time.perf_counter()
                library.check(document)
                whole = time.perf_counter() - start
                print(
                    f"{path.suffix[1:]:6} {pages:6} {extracted - start:13.2f} "
                    f"{parser_mebibytes():11.0f} {whole:14.2f} {(extracted - start) / whole:6.0%}"
                )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
