"""Saves one essay as real programs do: pandoc, LibreOffice, LaTeX, Chromium and a scanner."""

import subprocess

from made import scanned
from topics import TOPICS, innocent, source

#: What Debian calls the programs and fonts that these need.
PACKAGES = """pandoc libreoffice-writer chromium texlive-xetex texlive-luatex
texlive-latex-recommended texlive-fonts-recommended texlive-lang-german texlive-lang-cyrillic
texlive-lang-arabic texlive-lang-chinese lmodern fonts-noto-core fonts-noto-cjk fonts-hosny-amiri
tesseract-ocr tesseract-ocr-deu tesseract-ocr-rus tesseract-ocr-chi-sim
tesseract-ocr-ara""".split()  # noqa: SIM905

_PREAMBLES = {
    "de": r"\usepackage{polyglossia}\setmainlanguage{german}",
    "ru": r"\usepackage{polyglossia}\setmainlanguage{russian}\setmainfont{Noto Serif}",
    "zh": r"\usepackage{xeCJK}\setCJKmainfont{Noto Serif CJK SC}",
    "ar": r"\usepackage{polyglossia}\setmainlanguage{arabic}\setmainfont[Script=Arabic]{Amiri}",
}
_OTHER_ENGINES = {
    "de": ("pdflatex", r"\usepackage[ngerman]{babel}"),
    "ru": ("pdflatex", r"\usepackage[T2A]{fontenc}\usepackage[russian]{babel}"),
    "ar": (
        "lualatex",
        r"\usepackage[bidi=basic,layout=columns]{babel}\babelprovide[import,main]{arabic}"
        r"\babelfont{rm}{Amiri}",
    ),
}


def paragraphs(language):
    """Every other one is from a source."""
    return [part(topic, language) for topic in TOPICS for part in (innocent, source)]


def run(*command, folder):
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=300)


def libreoffice(folder, kind, *names):
    """Converts files into the folder's `libreoffice`."""
    profile = f"-env:UserInstallation={(folder.parent / 'profile').as_uri()}"
    options = "--headless", "--convert-to", kind, "--outdir", "libreoffice"
    run("soffice", profile, *options, *names, folder=folder)


def latex(folder, stem, engine, preamble, body, options=""):
    """On small pages with a running head, so that sentences cross columns and pages."""
    (folder / f"{stem}.tex").write_text(
        f"\\documentclass[12pt,{options}]{{article}}\n"
        "\\usepackage[paperwidth=19cm,paperheight=13cm,margin=2.2cm]{geometry}\n"
        f"{preamble}\n\\pagestyle{{myheadings}}\\markright{{Seminar 2026}}\n"
        f"\\begin{{document}}\n{body}\n\\end{{document}}\n",
        "utf-8",
    )
    run(engine, "-interaction=nonstopmode", stem, folder=folder)


def chromium(folder, page, pdf):
    quiet = "--disable-gpu", "--disable-background-networking", "--disable-component-update"
    profile = f"--user-data-dir={folder.parent / 'chromium'}"
    options = "--headless", "--no-sandbox", "--no-first-run", f"--print-to-pdf={pdf}"
    run("chromium", *options, *quiet, profile, page, folder=folder)


def save_everywhere(folder, language):
    """The files, of which `scan.pdf` alone has no text of its own."""
    folder.mkdir()
    body = "\n\n".join(paragraphs(language))
    (folder / "essay.md").write_text(body, "utf-8")
    about = ["-M", f"lang={language}", "-M", f"dir={'rtl' if language == 'ar' else 'ltr'}"]
    for kind in "docx", "odt", "rtf", "html", "epub", "tex":
        title = ["-V", "pagetitle=Essay"]
        run("pandoc", "-s", *about, *title, "essay.md", "-o", f"pandoc.{kind}", folder=folder)
    for kind in "pdf", "odt", "rtf", "doc", "html", "epub":
        libreoffice(folder, kind, "pandoc.docx")
    libreoffice(folder, "docx", "pandoc.odt")
    chromium(folder, "pandoc.html", "chromium.pdf")
    latex(folder, "xelatex", "xelatex", _PREAMBLES[language], body)
    latex(folder, "columns", "xelatex", _PREAMBLES[language], body, "twocolumn")
    if language in _OTHER_ENGINES:
        latex(folder, "other-engine", *_OTHER_ENGINES[language], body, "twocolumn")
    (folder / "scan.pdf").write_bytes(scanned((folder / "libreoffice/pandoc.pdf").read_bytes()))
    return sorted(p for p in folder.rglob("*.*") if p.suffix not in (".aux", ".log"))
