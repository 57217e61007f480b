"""What is read of each format that flows: the text that a reader sees, in its order."""

import pytest

import made
from crosstrace import CrosstraceError, extract
from made import paragraph, run
from topics import TOPICS, innocent, source

FIRST, SECOND, THIRD = (innocent(topic, "de") for topic in list(TOPICS)[:3])


def paragraphs(name, data):
    return extract(name, data).text.split("\n\n")


@pytest.mark.parametrize("kind", made.FORMATS)
def test_every_format_gives_the_same_text(kind):
    texts = [part(topic, "de") for topic in TOPICS for part in (innocent, source)]
    document = extract(f"essay.{kind}", made.FORMATS[kind](texts))
    assert document.text == "\n\n".join(texts)
    assert not document.layout.hidden
    assert not document.layout.unread


@pytest.mark.parametrize("kind", sorted(set(made.FORMATS) - {"md"}))
@pytest.mark.parametrize("name", ["essay", "ESSAY.TXT", "essay.pdf", "essay.doc"])
def test_the_content_decides_the_format(kind, name):
    assert paragraphs(name, made.FORMATS[kind]([FIRST, SECOND])) == [FIRST, SECOND]


@pytest.mark.parametrize("name", ["essay.txt", "essay.docx", "essay.html"])
def test_text_about_markup_stays_text(name):
    text = f"{FIRST}\n\\documentclass and %PDF-1.4\n# *begin* a file. 1 < 2\n"
    assert extract(name, text.encode()).text == text


def test_markup_may_be_in_any_encoding():
    page = f"<html><p>{FIRST}</p><p>{SECOND}</p></html>"
    for encoding in "utf-16", "cp1252", "utf-8-sig":
        assert paragraphs("essay", page.encode(encoding)) == [FIRST, SECOND]


NOTED = {
    "docx": made.docx(
        paragraph(
            run("One")
            + '<w:r><w:footnoteReference w:id="2"/></w:r><w:r><w:commentReference w:id="1"/></w:r>'
            + "<w:del><w:r><w:delText>gone</w:delText></w:r></w:del>"
            + f"<w:ins>{run(' sentence.')}</w:ins>"
            + f"<w:moveFrom>{run('moved')}</w:moveFrom><w:r><w:instrText>PAGE</w:instrText></w:r>"
            + f"<w:r><AlternateContent><Choice><w:txbxContent>{paragraph(FIRST)}</w:txbxContent>"
            + f"</Choice><Fallback><w:txbxContent>{paragraph(FIRST)}</w:txbxContent></Fallback>"
            + "</AlternateContent></w:r>"
        )
        + f"<w:tbl><w:tr><w:tc>{paragraph(SECOND)}</w:tc></w:tr></w:tbl>",
        footnotes=f'<w:footnote w:id="2">{paragraph(THIRD)}</w:footnote>'
        f'<w:footnote w:id="3">{paragraph("cited nowhere")}</w:footnote>',
        comments=f'<w:comment w:id="1">{paragraph("remark")}</w:comment>',
    ),
    "odt": made.odt(
        "<text:tracked-changes><text:p>gone</text:p></text:tracked-changes><text:p>One<text:note>"
        f"<text:note-citation>1</text:note-citation><text:note-body><text:p>{THIRD}</text:p>"
        "</text:note-body></text:note>"
        "<office:annotation><text:p>remark</text:p></office:annotation>"
        f"<draw:frame><draw:text-box><text:p>{FIRST}</text:p></draw:text-box></draw:frame><text:s/>"
        f"sentence.</text:p><table:table><table:table-cell><text:p>{SECOND}</text:p>"
        "</table:table-cell></table:table>"
    ),
    "rtf": made.rtf(
        rf"{{\header head\par}}One{{\*\footnote\pard {THIRD}}}{{\deleted gone}}"
        rf"{{\*\annotation remark}}"
        rf" {{\field{{\*\fldinst PAGE}}{{\fldrslt sentence}}}}.\par "
        rf"{FIRST}\par\trowd {SECOND}\cell\row"
    ),
    "md": f"---\ntitle: x\n---\n# One[^a] *sentence*.<!-- remark -->\n\n{FIRST}\n\n"
    f"| {SECOND} |\n|---|\n\n[^a]: {THIRD}\n".encode(),
    "tex": made.latex(
        rf"\section{{One\footnote{{{THIRD}}} \word.}}\label{{a}} % remark"
        + f"\n\\iffalse gone \\fi {FIRST}\\cite[5]{{key}}\n"
        + rf"\begin{{tabular}}{{ll}}{SECOND}\end{{tabular}}".replace("ü", r"\"u"),
        r"\newcommand{\word}{\emph{sentence}}",
    ),
}


@pytest.mark.parametrize("kind", NOTED)
def test_notes_tables_and_boxes_are_read_and_deletions_and_comments_are_not(kind):
    document = extract(f"essay.{kind}", NOTED[kind])
    assert document.text.split("\n\n") == ["One sentence.", FIRST, SECOND, THIRD]
    assert document.text[document.layout.notes :].strip() == THIRD
    assert not document.layout.hidden


QUOTED = {
    "docx": made.docx(paragraph(FIRST) + paragraph(SECOND, '<w:ind w:left="720"/>')),
    "odt": made.odt(
        f'<text:p>{FIRST}</text:p><text:p text:style-name="Quotations">{SECOND}</text:p>',
        '<style:style style:name="Quotations" style:family="paragraph"/>',
    ),
    "rtf": made.rtf(rf"{FIRST}\par\li720 {SECOND}\par"),
    "html": made.html(f"<p>{FIRST}<blockquote><p>{SECOND}</blockquote>"),
    "md": f"{FIRST}\n\n> {SECOND}".encode(),
    "tex": made.latex(rf"{FIRST}\begin{{quote}}{SECOND}\end{{quote}}"),
    "pdf": made.pdf([made.prose(FIRST[:-1] + ":") + made.prose(SECOND, x=96, y=690, width=70)]),
}


@pytest.mark.parametrize("kind", QUOTED)
def test_a_block_quote_is_known_as_such(kind):
    document = extract(f"essay.{kind}", QUOTED[kind])
    assert list(map(document.read, document.layout.block_quotes)) == [SECOND]


def test_a_document_inside_a_document_is_not_passed_over():
    layout = extract("essay.docx", made.docx(paragraph(FIRST) + "<w:altChunk/>")).layout
    assert [each.reason for each in layout.unread] == ["unread_part"]


def test_rtf_in_a_code_page_and_beyond_the_first_plane_is_decoded():
    text = source("bees", "ru")
    escaped = "".join(f"\\'{byte:02x}" for byte in text.encode("cp1251"))
    data = rf"{{\rtf1\ansi\ansicpg1251 {escaped}\u-10179?\u-8704?\{{\}}}}".encode()
    assert extract("essay.rtf", data).text == text + "😀{}"


def test_deeply_nested_markdown_is_read_or_refused_but_never_dropped():
    def nested(depth):
        return f"{innocent('bees', 'en')}\n\n{'>' * depth} {source('bees', 'en')}".encode()

    assert source("bees", "en") in extract("essay.md", nested(300)).text
    with pytest.raises(CrosstraceError, match="nested too deeply"):
        extract("essay.md", nested(9000))
