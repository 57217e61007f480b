"""The manual's examples run, and its links and names exist."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

import debian
from crosstrace import Settings
from crosstrace_services.cli import app
from servers import Caller

ROOT = Path(__file__).parent.parent
PAGES = {path: path.read_text("utf-8") for path in (ROOT / "README.md", *ROOT.glob("docs/*.md"))}
MANUAL = "\n".join(PAGES.values())


def examples(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def output(page, language, folder, **variables):
    """Of the page's first example in the language."""
    (folder / "examples").symlink_to(ROOT / "examples")
    program = ["bash", "-e"] if language == "sh" else [sys.executable]
    command = [*program, "-c", examples(PAGES[ROOT / page], language)[0]]
    return subprocess.check_output(command, cwd=folder, env=os.environ | variables, text=True)


def test_the_python_example_finds_the_demos_matches(models, tmp_path):
    kinds = re.findall(r"^(\w+) \S+\.txt ", output("docs/usage.md", "python", tmp_path), re.M)
    assert kinds == ["translation", "translation", "verbatim", "paraphrase"]


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("sh", r'("succeeded"\s){2}\{\s+"similarity": 0\.[1-9].*"complete": true'),
        ("python", r"0\.[1-9]"),
    ],
)
def test_the_api_examples_check_an_essay(place, tmp_path, language, expected):
    debian.install("curl", "jq")
    variables = {"CROSSTRACE_URL": place[0], "CROSSTRACE_API_KEY": Caller(*place).token}
    assert re.match(expected, output("docs/api.md", language, tmp_path, **variables), re.DOTALL)


def test_every_command_in_the_manual_is_understood():
    script = "".join(examples(MANUAL, "sh")).replace("\\\n", "")
    lines = re.findall(r"^(?:\S+=\S+ )?(?:\S*/)?crosstrace (\w[^#>\n]*)", script, re.MULTILINE)
    assert len(lines) > 30
    for line in lines:
        command, arguments = typer.main.get_command(app), shlex.split(line)
        while arguments and arguments[0] in getattr(command, "commands", ()):
            command = command.commands[arguments.pop(0)]
        command.make_context("crosstrace", arguments)


def test_every_command_and_setting_is_in_the_manual():
    names = [*typer.main.get_command(app).commands, *map(str.upper, Settings.model_fields)]
    assert [n for n in names if not re.search(rf"`(crosstrace |CROSSTRACE_)?{n}\b", MANUAL)] == []


def test_every_link_leads_to_a_page_and_a_heading():
    for path, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            target = (path.parent / file).resolve() if file else path
            assert target.exists(), (path, file)
            headings = re.findall(r"^#+ (.*)", PAGES.get(target, ""), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert not anchor or anchor in anchors, (path, file, anchor)
