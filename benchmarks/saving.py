"""Saves a text in every format, with pandoc, LibreOffice and Poppler."""

import subprocess
from pathlib import Path

from PIL import Image

_BY_PANDOC = ("docx", "html", "epub", "tex", "md")
_BY_LIBREOFFICE = ("pdf", "odt", "rtf", "doc")


def saved(text: str, folder: Path) -> list[Path]:
    folder.mkdir(parents=True)
    (folder / "essay.txt").write_text(text, "utf-8")
    profile = f"-env:UserInstallation={(folder.parent / 'profile').as_uri()}"
    commands = [
        *(f"pandoc -s -f commonmark essay.txt -o essay.{kind}" for kind in _BY_PANDOC),
        *(f"soffice {profile} --convert-to {kind} essay.docx" for kind in _BY_LIBREOFFICE),
    ]
    for command in commands:
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return sorted(folder.iterdir())


def scanned(pdf: Path, pages: int, target: Path) -> Path:
    """Its first pages, as one TIFF of 200 dots an inch."""
    command = "pdftoppm", "-gray", "-r", "200", "-l", str(pages), pdf, target.with_suffix("")
    subprocess.run(command, check=True)
    first, *others = map(Image.open, sorted(target.parent.glob(f"{target.stem}-*.pgm")))
    first.save(target, save_all=True, append_images=others, dpi=(200, 200), compression="tiff_lzw")
    return target
