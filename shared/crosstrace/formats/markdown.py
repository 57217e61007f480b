"""Markdown: CommonMark with tables, footnotes and front matter."""

import re
import sys

from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from crosstrace.formats.html import write_html
from crosstrace.formats.plain import decode
from crosstrace.formats.writer import Writer

_NOTES = '<hr class="footnotes-sep"'
_WAY_BACK = re.compile(r'<a href="#fnref[^>]*>[^<]*</a>')
# A line between two rules is not front matter, and may well be the essay.
_FRONT_MATTER = re.compile(r"---\s*\n[\w-]+:")


def read(data: bytes, writer: Writer) -> None:
    text = decode(data)
    # It drops what lies deeper than this without a word, where Python's own limit refuses the file.
    limits = {"maxNesting": sys.getrecursionlimit()}
    parser = MarkdownIt("commonmark", limits).enable(["table", "strikethrough"])
    parser.use(footnote_plugin)
    if _FRONT_MATTER.match(text):
        parser.use(front_matter_plugin)
    body, rule, notes = parser.render(text).partition(_NOTES)
    write_html(body, writer)
    writer.begin_notes()
    write_html(rule + _WAY_BACK.sub("", notes), writer)
