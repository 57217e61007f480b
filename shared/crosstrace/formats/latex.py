"""LaTeX source. Nothing is run, and no other file is opened."""

import re
from collections.abc import Sequence
from typing import Any

from pylatexenc import latexwalker as nodes
from pylatexenc.latex2text import LatexNodes2Text
from pylatexenc.macrospec import EnvironmentSpec, MacroSpec

from crosstrace.errors import Damaged
from crosstrace.formats.look import WHITE, Colour, Look, hex_colour
from crosstrace.formats.plain import decode
from crosstrace.formats.writer import Writer

# Macros by their arguments. Of those in `_SHOWING` the last argument is text; `_SILENT` show none.
_HEADINGS = dict.fromkeys(
    ("part", "chapter", "section", "subsection", "subsubsection", "paragraph", "caption"), "*[{"
)
_SHOWING = {
    **_HEADINGS,
    **dict.fromkeys(("textcolor", "colorbox", "foreignlanguage", "href", "hyperref"), "[{{"),
    **dict.fromkeys(("footnote", "footnotetext", "endnote", "enquote", "blockquote"), "*[{"),
    **dict.fromkeys(("phantom", "hphantom", "vphantom", "emph", "textbf", "textit", "mbox"), "{"),
    **dict.fromkeys(("textsc", "textrm", "textsf", "texttt", "textsl", "underline", "text"), "{"),
    **dict.fromkeys(("hypertarget", "texorpdfstring", "scalebox", "parbox"), "{{"),
    "multicolumn": "{{{",
    "multirow": "{{{",
    "resizebox": "{{{",
}
_SILENT = {
    **dict.fromkeys(("color", "pagecolor", "includegraphics", "bibitem", "usepackage"), "*[{"),
    **dict.fromkeys(("cite", "citep", "citet", "parencite", "textcite", "autocite"), "*[[{"),
    **dict.fromkeys(("label", "ref", "eqref", "cref", "pageref", "index", "footcite"), "*[[{"),
    **dict.fromkeys(("vspace", "hspace", "pagestyle", "thispagestyle", "pagenumbering"), "*{"),
    **dict.fromkeys(("bibliography", "bibliographystyle", "selectlanguage", "markright"), "{"),
    **dict.fromkeys(("input", "include", "subfile", "nocite", "title", "author", "date"), "{"),
    **dict.fromkeys(("setlength", "setcounter", "fontsize", "markboth", "rule"), "{{"),
    **dict.fromkeys(("newcommand", "renewcommand", "providecommand"), "*{[[{"),
    **dict.fromkeys(("maketitle", "today", "par", "tableofcontents"), ""),
    "definecolor": "{{{",
    "addcontentsline": "{{{",
    "item": "[",
    "includepdf": "[{",
}
_ENVIRONMENTS = {
    **dict.fromkeys(("otherlanguage", "multicols", "thebibliography", "spacing"), "{"),
    "minipage": "[{",
    "longtable": "[{",
    "tabular": "[{",
    "CJK": "{{",
    "CJK*": "{{",
}
_QUOTES = ("quote", "quotation", "displayquote")
_DEFINITION = re.compile(r"\\(?:re)?newcommand\*?\s*\{?\\(\w+)\}?\s*(?:\[(\d)\])?\s*(?=\{)")
_COLOUR = re.compile(r"\\definecolor\{(.+?)\}\{(\w+)\}\{(.+?)\}")
_UNSET = re.compile(r"(?s)\\iffalse\b.*?\\(?:fi|else)\b|\\begin\{comment\}.*?\\end\{comment\}")
_COMMENT = re.compile(r"(\\[\\%]|\\(?:url|href)\{[^}]*\})|%.*\n?[ \t]*")
_GERMAN = {'"a': "ä", '"o': "ö", '"u': "ü", '"A': "Ä", '"O': "Ö", '"U': "Ü", '"s': "ß"}
_GERMAN |= {'"`': "„", "\"'": "“", '"-': "", '"=': "-"}
# pylatexenc takes microseconds over each character, so stretches of prose are kept from it.
_PROSE = re.compile(r"(?<=\w )\w[^\\{}\[\]$&~`'\"#^_\-!?]{20,}\w")
_KEPT = re.compile("\ue000(\\d+)\ue001")
_DEEPEST_EXPANSION = 20


def read(data: bytes, writer: Writer) -> None:
    source = decode(data).replace("\r\n", "\n").replace("\r", "\n").replace("\ue000", "")
    source = _UNSET.sub("", _COMMENT.sub(lambda found: found[1] or "", source))
    if re.search(r"\\usepackage\[[^]]*german|\\usepackage\{n?german\}", source):
        source = re.sub(r'(?<!\\)".', lambda found: _GERMAN.get(found[0], found[0]), source)
    _Reader(source, writer).read()


class _Reader:
    def __init__(self, source: str, writer: Writer) -> None:
        self._writer, self._prose = writer, list[str]()
        self._source = _PROSE.sub(self._keep, source)
        self._converter = LatexNodes2Text()
        self._notes: list[Any] = []
        self._depth, self._is_quoted = 0, False
        self._colours = {
            name: _mixed(model, value) for name, model, value in _COLOUR.findall(source)
        }
        self._context = nodes.get_default_latex_context_db()
        own = {found[1]: found for found in _DEFINITION.finditer(self._source)}
        arguments = _SHOWING | _SILENT | {name: "{" * int(own[name][2] or 0) for name in own}
        self._context.add_context_category(
            "crosstrace",
            macros=[MacroSpec(*each) for each in arguments.items()],
            environments=[EnvironmentSpec(*each) for each in _ENVIRONMENTS.items()],
            prepend=True,
        )
        walker = self._walker(self._source)
        self._defined = {
            name: walker.get_latex_braced_group(found.end())[0].latex_verbatim()[1:-1]
            for name, found in own.items()
        }

    def read(self) -> None:
        preamble, begin, rest = self._source.partition(r"\begin{document}")
        if begin and r"\end{document}" not in rest:
            raise Damaged(r"the LaTeX file has no \end{document}, and may be cut short")
        look = Look(background=None if r"\pagecolor" in self._source else WHITE)
        self._write(
            self._parsed(rest.rpartition(r"\end{document}")[0] if begin else preamble), look
        )
        self._writer.begin_notes()
        for note in self._notes:
            self._write([note], look)
            self._end()

    def _write(self, siblings: Sequence[Any], look: Look) -> None:
        for node in filter(None, siblings):
            if isinstance(node, nodes.LatexCharsNode):
                self._add(node.chars, look)
            elif isinstance(node, nodes.LatexGroupNode):
                self._write(node.nodelist, look)
            elif isinstance(node, nodes.LatexMacroNode):
                look = self._macro(node, look)
            elif isinstance(node, nodes.LatexEnvironmentNode):
                self._environment(node, look)
            else:
                self._add(self._converter.node_to_text(node), look)

    def _environment(self, node: Any, look: Look) -> None:
        if node.environmentname != "tikzpicture":
            self._end()
            was_quoted = self._is_quoted
            self._is_quoted |= node.environmentname in _QUOTES
            self._add(getattr(node.nodeargd, "verbatim_text", ""), look)
            self._write(node.nodelist, look)
            self._end()
            self._is_quoted = was_quoted

    def _macro(self, node: Any, look: Look) -> Look:
        """Returns the look of what follows in the same group."""
        name, given = node.macroname, getattr(node.nodeargd, "argnlist", [])
        values = [each.latex_verbatim().strip("{}[]") if each else "" for each in given]
        if name in self._defined:
            self._expand(self._defined[name], given, look)
        elif name in _SHOWING and given:
            self._show(name, given[0 if name == "texorpdfstring" else -1], values, look)
        elif name == "color" and given:
            return look._replace(colour=self._colour(*values[-2:]))
        elif name == "fontsize" and given:
            return look._replace(points=_number(values[0], 12))
        elif name in ("par", "item", "bibitem"):
            self._end()
        elif name in ("input", "include", "subfile", "includepdf"):
            detail = "text that the LaTeX file takes from other files was not read; check the PDF"
            self._writer.leave_unread("unread_part", detail)
        elif name not in _SILENT:
            self._add(self._converter.node_to_text(node), look)
        return look

    def _show(self, name: str, text: Any, values: list[str], look: Look) -> None:
        if "note" in name:
            self._notes.append(text)
            return
        if name == "textcolor":
            look = look._replace(colour=self._colour(*values[:2]))
        elif name == "colorbox":
            look = look._replace(background=self._colour(*values[:2]))
        elif name == "scalebox":
            look = look._replace(points=look.points * abs(_number(values[0], 1)))
        elif name.endswith("phantom"):
            look = look._replace(colour=look.background)
        opening, closing = "“”" if "quote" in name else ["\n\n" * (name in _HEADINGS)] * 2
        self._add(opening, look)
        self._write([text], look)
        self._add(closing, look)

    def _expand(self, body: str, given: Sequence[Any], look: Look) -> None:
        values = {str(n): each.latex_verbatim() for n, each in enumerate(given, 1) if each}
        if self._depth == _DEEPEST_EXPANSION:
            raise Damaged("a macro of the LaTeX file expands without end")
        self._depth += 1
        self._write(self._parsed(re.sub(r"#(\d)", lambda f: values.get(f[1], ""), body)), look)
        self._depth -= 1

    def _colour(self, model: str, value: str) -> Colour | None:
        if model:
            return _mixed(model, value)
        is_pale = re.fullmatch(r"white(!100)?|\w+![0-4](!white)?", value)
        return WHITE if is_pale else self._colours.get(value)

    def _add(self, text: str, look: Look) -> None:
        text = _KEPT.sub(lambda found: self._prose[int(found[1])], text)
        for number, paragraph in enumerate(re.split(r"\n\s*\n", text)):
            if number:
                self._end()
            self._writer.add(re.sub(r"[ \t\n]+", " ", paragraph), look.hiding)

    def _end(self) -> None:
        self._writer.end_paragraph(self._is_quoted)

    def _keep(self, found: re.Match[str]) -> str:
        self._prose.append(found[0])
        return f"\ue000{len(self._prose) - 1}\ue001"

    def _walker(self, source: str) -> Any:
        return nodes.LatexWalker(source, self._context, tolerant_parsing=True)

    def _parsed(self, source: str) -> list[Any]:
        walker, at, parsed = self._walker(source), 0, []
        # It stops at a brace that closes nothing.
        while at < len(source):
            found, start, length = walker.get_latex_nodes(at)
            parsed += found
            at = max(start + length, at + 1)
        return parsed


def _mixed(model: str, value: str) -> Colour | None:
    if model == "HTML":
        return hex_colour(value)
    parts = [round(_number(part, 0) * (1 if model == "RGB" else 255)) for part in value.split(",")]
    red, green, blue, *_ = parts * 3
    return (red, green, blue) if model in ("rgb", "RGB", "gray") else None


def _number(value: str, usual: float) -> float:
    found = re.match(r"\s*(-?\d*\.?\d+)\s*(?:pt)?\s*$", value)
    return float(found[1]) if found else usual
