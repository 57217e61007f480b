"""A plain install, outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.long

ROOT = Path(__file__).parent.parent


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


@pytest.fixture(scope="module")
def uv(tmp_path_factory):
    folder = tmp_path_factory.mktemp("uv")
    run(sys.executable, "-m", "pip", "install", "--target", folder, "uv")
    return folder / "bin" / "uv"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def test_the_wheel_has_every_file_of_the_packages(wheel):
    tracked = run("git", "ls-files", "shared", "services", cwd=ROOT).split()
    assert {path.partition("/")[2] for path in tracked} <= set(zipfile.ZipFile(wheel).namelist())


@pytest.mark.parametrize("origin", ["wheel", "git"])
@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_an_install_checks_an_essay_and_names_the_extra_that_it_lacks(
    models, uv, wheel, tmp_path, installer, origin
):
    run(sys.executable, "-m", "venv", environment := tmp_path / "environment")
    python, command = (environment / "bin" / name for name in ("python", "crosstrace"))
    wanted = wheel if origin == "wheel" else f"git+{ROOT.as_uri()}"
    if installer == "pip":
        run(python, "-m", "pip", "install", wanted)
    else:
        run(uv, "pip", "install", "--python", python, wanted)
    (empty := tmp_path / "empty").mkdir()
    run(command, "add", ROOT / "examples" / "sources", "--library", "library", cwd=empty)
    check = command, "check", ROOT / "examples" / "essay.txt", "--library", "library", "--format"
    assert len(json.loads(run(*check, "json", cwd=empty))["matches"]) == 4
    for format in "html", "pdf":
        run(*check, format, "--out", ".", cwd=empty)
    assert "arboles-urbanos.txt" in (empty / "essay.report.html").read_text("utf-8")
    assert (empty / "essay.report.pdf").read_bytes().startswith(b"%PDF")
    for extra, arguments in (
        ("server", ["serve", "--library", "library"]),
        ("cluster", ["worker", "merge"]),
        ("methods", [*check[1:-1], "--method", "simulated-embeddings"]),
    ):
        variables = {"CROSSTRACE_SIMULATED_EMBEDDINGS__WINDOW": "4"}
        done = subprocess.run(
            [command, *arguments],
            cwd=empty,
            env=os.environ | variables,
            capture_output=True,
            text=True,
        )
        assert (done.returncode, f"with the extra [{extra}]" in done.stderr) == (1, True)
    shutil.rmtree(environment)
