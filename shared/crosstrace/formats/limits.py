"""How much of a file is accepted, and what reading it may cost."""

from dataclasses import dataclass

from crosstrace.errors import TooLarge

MOST_BYTES = 100 * 2**20
MOST_CHARACTERS = 10_000_000
MOST_PAGES = 5000
FEWEST_WORDS = 20
#: Of an archive, with those of the archives inside it.
MOST_ENTRIES = 100_000


@dataclass(frozen=True)
class Allowance:
    """For one file."""

    #: Of processor time, so that a busy machine refuses nothing that an idle one reads.
    parser_seconds: int = 120
    parser_mebibytes: int = 1536
    #: On the clock. Pages that OCR has not reached by then are unchecked.
    ocr_seconds: int = 1200
    #: Pages that OCR reads at once.
    threads: int = 1


USUAL = Allowance()


def refuse_oversize(size: int) -> None:
    if size > MOST_BYTES:
        raise TooLarge(f"the file is larger than the limit of {MOST_BYTES // 2**20} MiB")


def refuse_overlong(characters: int) -> None:
    if characters > MOST_CHARACTERS:
        raise TooLarge(f"the text is longer than the limit of {MOST_CHARACTERS:,} characters")


def refuse_many_pages(pages: int) -> None:
    if pages > MOST_PAGES:
        raise TooLarge(f"the file has {pages:,} pages, more than the limit of {MOST_PAGES:,}")
