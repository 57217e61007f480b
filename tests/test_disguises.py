"""A disguise changes no similarity and gets a flag. Honest text gets none."""

import random
import textwrap
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import made
from crosstrace import extract
from crosstrace.layout import Layout
from crosstrace.text.disguises import find_disguises
from crosstrace.text.view import normal_text, normalise
from made import paragraph, run, shown
from topics import document, essay, innocent, source

BEFORE, COPIED, FILLER = innocent("sleep", "en"), source("bees", "en"), innocent("printing", "en")
CLEAN = f"{BEFORE}\n\n{COPIED}"
WORDS = COPIED.split()


def swapped(text, ours, theirs, share=1.0):
    chance, twins = random.Random(0), dict(zip(ours, theirs, strict=True))
    return "".join(twins.get(c, c) if chance.random() < share else c for c in text)


def wrapped(text, width):
    return "\r\n\r\n".join("\r\n".join(textwrap.wrap(p, width)) for p in text.split("\n\n"))


CHARACTERS = {
    "Cyrillic": ("en", lambda t: swapped(t, "aeopcAT", "аеорсАТ"), "lookalike_letters"),
    "a few Cyrillic": ("de", lambda t: swapped(t, "ae", "ае", 0.2), "lookalike_letters"),
    "Greek": ("en", lambda t: swapped(t, "oaAT", "οαΑΤ"), "lookalike_letters"),
    "Latin in Russian": ("ru", lambda t: swapped(t, "аеорсух", "aeopcyx"), "lookalike_letters"),
    "full-width": ("en", lambda t: swapped(t, "e", "ｅ"), "lookalike_letters"),
    "zero-width": ("en", "\u200b".join, "zero_width_characters"),
    "joiners": ("de", lambda t: t.replace("e", "\u200de\u200c"), "zero_width_characters"),
    "beside spaces": ("en", lambda t: t.replace(" ", " \u200b"), "zero_width_characters"),
    "in Chinese": ("zh", "\u2060".join, "zero_width_characters"),
    "in Arabic": ("ar", "\u200b".join, "zero_width_characters"),
    "blank letters": ("en", lambda t: t.replace(" ", "\u3164"), "zero_width_characters"),
    "padding": ("en", lambda t: t + " " + "\u200b" * 5000 + " " * 5000, "zero_width_characters"),
}


@pytest.mark.parametrize("name", CHARACTERS)
def test_disguised_characters_are_undone_and_flagged_where_they_are(library, name):
    language, disguise, kind = CHARACTERS[name]
    clean, copied = essay("bees", language), source("bees", language)
    expected = library.check(document(clean))
    report = library.check(document(clean.replace(copied, disguise(copied))))
    assert report.similarity == pytest.approx(expected.similarity, abs=0.02)
    assert (expected.similarity > 0.3, expected.flags) == (True, ())
    assert {flag.kind for flag in report.flags} == {kind}
    start = clean.index(copied)
    assert all(start <= flag.span.start <= start + len(disguise(copied)) for flag in report.flags)


@pytest.mark.parametrize("language", ["de", "ru", "zh", "ar"])
@pytest.mark.parametrize(
    "typed",
    [
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: wrapped(text, 31),
        lambda text: text.replace("ten", "-\nten").replace(" -\n", " ").replace("ни", "\xad\nни"),
        lambda text: text.replace("ي", "ی").replace("ك", "ک").replace("en", "\xaden"),
    ],
)
def test_how_a_text_was_typed_changes_nothing(library, language, typed):
    clean = essay("bees", language)
    report = library.check(document(typed(clean)))
    assert report.similarity == pytest.approx(library.check(document(clean)).similarity, abs=0.02)
    assert not report.flags


def in_docx(properties, filler, styles=""):
    hidden = run(filler, properties)
    copied = hidden.join(map(run, WORDS)) if len(filler) == 1 else run(COPIED) + hidden
    return made.docx(paragraph(BEFORE) + paragraph(copied), styles=styles)


def in_odt(properties):
    style = f'<style:style style:name="h" style:family="text"><style:text-properties {properties}/>'
    hidden = f'<text:span text:style-name="h">{FILLER}</text:span>'
    return made.odt(
        f"<text:p>{BEFORE}</text:p><text:p>{COPIED}{hidden}</text:p>", f"{style}</style:style>"
    )


def in_pdf(hidden):
    return made.pdf([made.prose(CLEAN) + hidden])


def between_words_in_pdf(size):
    gap = f"1 g /F {size} Tf {shown('x')} 0 g /F 11 Tf "
    rows = (gap.join(map(shown, row.split())) for row in textwrap.wrap(COPIED, 85))
    lines = (f"BT /F 11 Tf 60 {690 - 14 * n} Td {row} ET " for n, row in enumerate(rows))
    return made.pdf([made.prose(BEFORE) + "".join(lines)])


WHITE = '<w:color w:val="FFFFFF"/>'
HIDDEN_TEXT = {
    "vanish.docx": in_docx("<w:vanish/>", FILLER),
    "white.docx": in_docx('<w:color w:val="FEFEFD"/>', FILLER),
    "tiny.docx": in_docx('<w:sz w:val="2"/>', FILLER),
    "styled.docx": in_docx(
        '<w:rStyle w:val="b"/>',
        FILLER,
        f'<w:style w:styleId="a"><w:rPr>{WHITE}</w:rPr></w:style>'
        '<w:style w:styleId="b"><w:basedOn w:val="a"/></w:style>',
    ),
    "white.odt": in_odt('fo:color="#ffffff"'),
    "tiny.odt": in_odt('fo:font-size="5%"'),
    "none.odt": in_odt('text:display="none"'),
    **{
        f"{word}.rtf": made.rtf(rf"{BEFORE}\par {COPIED}{{\{word} {FILLER}}}")
        for word in ("v", "cf1", "fs2")
    },
    **{
        f"{style}.html": made.html(
            f'<p>{BEFORE}<p>{COPIED}<p class="a"><b>{FILLER}', f".a {{{style}}}"
        )
        for style in ("display:none", "color:#fff", "font-size:1px", "opacity:0", "left:-9999px")
    },
    "inline.md": f'{CLEAN}\n\n<span style="color: white">{FILLER}</span>'.encode(),
    "white.tex": made.latex(rf"{CLEAN} {{\color{{white}}{FILLER}}}"),
    "macro.tex": made.latex(rf"{CLEAN} \h{{{FILLER}}}", r"\newcommand\h[1]{\textcolor{white}{#1}}"),
    "white.pdf": in_pdf(made.prose(FILLER, y=400, state="1 g")),
    "behind.pdf": in_pdf(made.prose(FILLER, state="1 g")),
    "tiny.pdf": in_pdf(made.prose(FILLER, y=400, size=1)),
    "unpainted.pdf": in_pdf(made.prose(FILLER, y=400, state="3 Tr")),
    "outside.pdf": in_pdf(made.prose(FILLER, x=900)),
    "covered.pdf": in_pdf(made.prose(FILLER, y=400) + "1 g 0 300 595 150 re f"),
    "clipped.pdf": in_pdf("0 0 1 1 re W n " + made.prose(FILLER, y=400)),
    "page.pdf": made.pdf([made.prose(CLEAN), made.prose(FILLER, state="1 g")]),
}
HIDDEN_CHARACTERS = {
    "white.docx": in_docx(WHITE, "x"),
    "tiny.docx": in_docx(WHITE + '<w:sz w:val="2"/>', "x"),
    "inside.docx": made.docx(
        paragraph(BEFORE)
        + paragraph(run("q", "<w:vanish/>").join(map(run, COPIED.replace("e", "e|").split("|"))))
    ),
    "white.rtf": made.rtf(rf"{BEFORE}\par " + r"{\cf1 x}".join(WORDS)),
    "white.html": made.html(f"<p>{BEFORE}<p>" + '<font color="white">x</font>'.join(WORDS)),
    "white.pdf": between_words_in_pdf(11),
    "tiny.pdf": between_words_in_pdf(1),
}


@pytest.mark.parametrize(
    ("kind", "name"),
    [("hidden_text", n) for n in HIDDEN_TEXT]
    + [("hidden_characters", n) for n in HIDDEN_CHARACTERS],
)
def test_what_is_hidden_is_left_out_and_flagged(kind, name):
    found = extract(name, (HIDDEN_TEXT if kind == "hidden_text" else HIDDEN_CHARACTERS)[name])
    assert found.text.split() == CLEAN.split()
    assert {flag.kind for flag in found.layout.hidden} == {kind}
    assert kind != "hidden_text" or FILLER[:20] in found.layout.hidden[0].detail


def test_hidden_text_is_flagged_on_its_own_page():
    found = extract("essay.pdf", HIDDEN_TEXT["page.pdf"])
    assert [flag.pages for flag in find_disguises(found.text, found.layout)] == [(2,)]


DARK = '<w:shd w:fill="002060"/>'
ON_DARK = {
    "cell.docx": made.docx(
        f"<w:tbl><w:tc><w:tcPr>{DARK}</w:tcPr>{paragraph(run(COPIED, WHITE))}</w:tc></w:tbl>"
    ),
    "style.docx": made.docx(
        '<w:tbl><w:tblPr><w:tblStyle w:val="t"/></w:tblPr>'
        f"<w:tc>{paragraph(run(COPIED, WHITE))}</w:tc></w:tbl>",
        styles=f'<w:style w:styleId="t"><w:tblStylePr>{DARK}</w:tblStylePr></w:style>',
    ),
    "shaded.rtf": made.rtf(rf"\cbpat2\cf1 {COPIED}"),
    "dark.html": made.html(f"<p>{COPIED}", "body {background: #111} p {color: white}"),
    "dark.pdf": made.pdf(["0 0 595 842 re f " + made.prose(COPIED, state="1 g")]),
    "scaled.pdf": made.pdf([f"BT /F 1 Tf 2.8 0 0 9 20 700 Tm {shown(COPIED)} ET"]),
}


@pytest.mark.parametrize("name", ON_DARK)
def test_text_that_can_be_seen_is_not_taken_for_hidden(name):
    found = extract(name, ON_DARK[name])
    assert (found.text, found.layout.hidden) == (COPIED, ())


@pytest.mark.parametrize(
    "text",
    [
        "Il dit\u202f: «\xa0Pourquoi\xa0?\xa0» Voilà\u202f! Soit 10\u202f000\xa0€. ",
        "می\u200cخواهم کتاب\u200cها را به خانه\u200cام ببرم و نمی\u200cدانم. ",
        "Die Sil\xadben\xadtren\xadnung der Auf\u200clage ist un\xadsicht\xadbar. ",
        "With Δx = 5 μm, ρgh and αt, TNFα binds IκBα and NFκB; so sinα, cosα, αβγ and hν hold. ",
        "Компания Apple и HP в Facebookе писали про iPhoneом снятые PDFки на Pythonе и C. ",
        "Мiй брат вiдвiдує унiверситет i пiсля лекцiй iде додому. ",
        "ภาษา\u200bไทย\u200bไม่\u200bมี\u200bช่องว่าง हिन्दी में क्\u200dष और र्\u200dय ",
        "A family 👨\u200d👩\u200d👧 saw https://example.org/\u200ba/\u200bb. ",
        "An online translator leaves \u200b\u200bthese in a text now and then. ",
        "قال \u200eLinux\u200f إن \u200fالنظام\u200f حر. Let 𝑥 and 𝑦 be as in sin𝑥. ",
    ],
)
def test_honest_text_gets_no_flag(text):
    assert find_disguises(text * 10, Layout()) == []


def test_what_ocr_misread_gets_no_flag():
    text = swapped(source("bees", "ru"), "ое", "oe")
    assert find_disguises(text, Layout(turns=((0, 1),), scanned=(1,))) == []


@given(st.text("aeoоеаяz-\xad\u200b\r\n 蜂，。αο"))
def test_both_ways_to_the_view_agree(text):
    assert normalise(text).text == normal_text(text)
