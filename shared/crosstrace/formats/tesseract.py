"""OCR. Nobody says which language a scan is in, so that is found by trying."""

import io
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from statistics import median
from typing import NamedTuple

from PIL import Image

from crosstrace.formats.limits import FEWEST_WORDS
from crosstrace.formats.pages.line import Box, Line
from crosstrace.text.guess import guess_language
from crosstrace.text.wraps import UNSPACED_WRAP

# For each script that Tesseract tells, its names of languages by ours, the commonest first.
_SCRIPTS = {
    "Latin": """en:eng de:deu fr:fra es:spa pt:por it:ita nl:nld pl:pol cs:ces da:dan fi:fin id:ind
        tr:tur vi:vie sv:swe no:nor ro:ron hu:hun hr:hrv bs:bos sk:slk sl:slv lt:lit lv:lav et:est
        ca:cat ms:msa is:isl sq:sqi sw:swa af:afr az:aze cy:cym eu:eus ga:gle gl:glg la:lat""",
    "Cyrillic": "ru:rus uk:ukr bg:bul sr:srp mk:mkd be:bel kk:kaz mn:mon",
    "Arabic": "ar:ara fa:fas ur:urd",
    "Han": "zh:chi_sim zh:chi_tra ja:jpn",
    "Japanese": "ja:jpn zh:chi_sim",
    "Korean": "ko:kor",
    "Hangul": "ko:kor",
    "Devanagari": "hi:hin mr:mar ne:nep",
    "Greek": "el:ell",
    "Hebrew": "he:heb",
    "Thai": "th:tha",
    "Bengali": "bn:ben",
    "Tamil": "ta:tam",
}
_DATA = {script: [e.split(":") for e in names.split()] for script, names in _SCRIPTS.items()}
# Of 100, over a page's characters. Clean print gives 90; the wrong script about 40.
_SURE, _LEGIBLE = 80, 65
_DOUBTFUL_WORD = 35
# Handwriting is illegible in every script.
_MOST_ATTEMPTS = 5


class Reading(NamedTuple):
    lines: list[Line]
    #: Why some or all of the page is missing from them.
    problem: str | None = None


class _Word(NamedTuple):
    line: tuple[str, ...]
    box: Box
    confidence: float
    text: str


class _Attempt(NamedTuple):
    data: str
    words: list[_Word]

    @property
    def confidence(self) -> float:
        length = sum(len(word.text) for word in self.words)
        return sum(word.confidence * len(word.text) for word in self.words) / max(length, 1)

    @property
    def wanted(self) -> list[str]:
        """The names of the data for the language that this reads as, if that is plain."""
        text = UNSPACED_WRAP.sub("", " ".join(word.text for word in self.words))
        language, probability = guess_language(text) if len(text) > 60 else ("", 0)
        named = (data for names in _DATA.values() for code, data in names if code == language)
        return list(dict.fromkeys(named)) if probability > 0.7 else []

    @property
    def is_right(self) -> bool:
        return self.confidence >= _SURE and self.data in (self.wanted or [self.data])


class Tesseract:
    """For the pages of one file, which are likely to share a language."""

    def __init__(self) -> None:
        self._program = shutil.which("tesseract")
        self._last: str | None = None

    def read(self, picture: Image.Image, scale: float, page: int, deadline: float) -> Reading:
        """`scale` is in pixels to the point."""
        if not self._program:
            return Reading([], f"a scan needs OCR; install Tesseract ({_package('')})")
        try:
            best, lacking = self._best(picture, deadline)
        except subprocess.TimeoutExpired:
            return Reading(
                [], "OCR ran out of time; split the file, or raise CROSSTRACE_OCR_SECONDS"
            )
        except subprocess.CalledProcessError:
            return Reading([], "Tesseract failed on the scan")
        is_legible = best.confidence >= _LEGIBLE
        lines = _lines(best.words, scale, page) if is_legible else []
        if lacking and not best.is_right:
            return Reading(
                lines,
                f"the scan needs Tesseract's data '{lacking}'; install it ({_package(lacking)})",
            )
        doubtful = sum(
            word.confidence < _DOUBTFUL_WORD and len(word.text) > 1 for word in best.words
        )
        if not is_legible or doubtful >= max(FEWEST_WORDS, len(best.words) / 10):
            return Reading(
                lines,
                "OCR could not read the scan: it may be handwritten, blurred or in several scripts",
            )
        self._last = best.data
        return Reading(lines)

    def _best(self, picture: Image.Image, deadline: float) -> tuple[_Attempt, str | None]:
        """The best reading, and the name of any data that it would have needed."""
        tried: dict[str, _Attempt] = {}

        def attempt(data: str) -> _Attempt:
            if data not in tried:
                table = self._run(picture, deadline, "-l", data, "-c", "tessedit_create_tsv=1")
                tried[data] = _Attempt(data, list(_words(table)))
            return tried[data]

        if self._last and attempt(self._last).is_right:
            return tried[self._last], None
        degrees, script = self._orientation(picture, deadline)
        if degrees:
            picture, tried = picture.rotate(-degrees, expand=True), {}
        lacking = None
        for each in dict.fromkeys([script, *_DATA] if script else _DATA):
            names = [data for _, data in _DATA.get(each, ())]
            if each == script and names and self._installed.isdisjoint(names):
                lacking = names[0]
            for data in [data for data in names if data in self._installed][:1]:
                if len(tried) >= _MOST_ATTEMPTS:
                    break
                found = attempt(data)
                if found.confidence < _LEGIBLE - 15:
                    continue
                for wanted in (wanted for wanted in found.wanted if wanted in self._installed):
                    found = found if found.is_right else attempt(wanted)
                if found.is_right:
                    return found, None
                if found.confidence >= _LEGIBLE:
                    is_lacking = found.wanted and self._installed.isdisjoint(found.wanted)
                    return found, found.wanted[0] if is_lacking else lacking
        best = max(tried.values(), key=lambda each: each.confidence, default=_Attempt("", []))
        return best, lacking or (None if "osd" in self._installed else "osd")

    def _orientation(self, picture: Image.Image, deadline: float) -> tuple[int, str | None]:
        """The degrees by which to turn it clockwise, and its script."""
        try:
            told = dict(re.findall(r"(.+): (.+)", self._run(picture, deadline, "--psm", "0")))
        except subprocess.CalledProcessError:
            return 0, None
        is_sure = float(told.get("Orientation confidence", 0)) > 1.5
        return int(told["Rotate"]) if is_sure else 0, told.get("Script")

    @cached_property
    def _installed(self) -> set[str]:
        return installed_languages()

    def _run(self, picture: Image.Image, deadline: float, *options: str) -> str:
        if (seconds := deadline - time.monotonic()) <= 0:
            raise subprocess.TimeoutExpired("tesseract", 0)
        picture.save(file := io.BytesIO(), "PPM")
        command = ["tesseract", "stdin", "stdout", "--dpi", "300", *options]
        done = subprocess.run(
            command, input=file.getvalue(), capture_output=True, timeout=seconds, check=True
        )
        return done.stdout.decode(errors="replace")


def installed_languages() -> set[str]:
    command = "tesseract", "--list-langs"
    listed = subprocess.run(command, capture_output=True, text=True, check=False)
    return set(listed.stdout.splitlines()[1:])


def _package(data: str) -> str:
    return f"on Debian, the package tesseract-ocr{'-' * bool(data)}{data.replace('_', '-')}"


def _words(table: str) -> Iterator[_Word]:
    for row in table.splitlines()[1:]:
        *place, _, left, top, width, height, confidence, text = row.split("\t")
        if text := text.strip(" \u200e\u200f"):
            box = Box(int(left), int(top), int(left) + int(width), int(top) + int(height))
            yield _Word(tuple(place), box, float(confidence), text)


def _lines(words: list[_Word], scale: float, page: int) -> list[Line]:
    rows = [list(group) for _, group in groupby(words, key=lambda word: word.line)]
    heights = [max(word.box.bottom - word.box.top for word in row) / scale for row in rows]
    usual = median(heights)
    lines = []
    for row, height in zip(rows, heights, strict=True):
        text = UNSPACED_WRAP.sub("", " ".join(word.text for word in row))
        box = Box(*(side / scale for side in Box.around(word.box for word in row)))
        # A line's height goes by which letters it happens to have, so only a heading's counts.
        lines.append(Line(page, text, box, height if height > 1.6 * usual else usual))
    return lines
