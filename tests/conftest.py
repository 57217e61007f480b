import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from crosstrace import Library, Settings
from crosstrace.folder import LibraryFolder
from crosstrace.methods import Methods
from crosstrace.models.loader import FINGERPRINT, Models
from crosstrace_services.local.cluster import LocalCluster
from crosstrace_services.local.programs import install
from crosstrace_services.wiring import cluster_database
from servers import Caller, Receiver, free_port, serving
from topics import LANGUAGES, TOPICS, source, write

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# A developer's own library, gateway or classifier must not reach the tests.
for name in list(os.environ):
    if name.startswith("CROSSTRACE_") and name not in (
        "CROSSTRACE_CACHE",
        "CROSSTRACE_ENCODER_MODEL",
    ):
        del os.environ[name]
# The only receiver of webhooks is the tests' own.
os.environ["CROSSTRACE_WEBHOOK_NETWORKS"] = "127.0.0.1"
os.environ["CROSSTRACE_TRANSLATION_MODEL"] = "google/flan-t5-base"
# A smaller model trains sooner.
for name, value in ("LANGUAGES", "de,es"), ("DIMENSIONS", "64"), ("REPLICAS", "50"):
    os.environ[f"CROSSTRACE_SIMULATED_EMBEDDINGS__{name}"] = value


@pytest.fixture(scope="session")
def models():
    models = Models(Settings())
    for language in LANGUAGES:
        models.lexicon[language]
    return models


@pytest.fixture(scope="session")
def methods(models):
    return Methods(models)


@pytest.fixture(scope="session")
def paper_models(methods):
    """Ready in the cache, so that no server has to make them while a test waits."""
    if sys.version_info >= (3, 14):
        pytest.skip("gensim does not run on this Python")
    methods["simulated-embeddings"].embeddings.neighbours("friend")
    assert "de" in methods.models.translation_family.languages


@pytest.fixture(scope="session")
def method(methods):
    return methods.default


@pytest.fixture(scope="session")
def source_folder(tmp_path_factory):
    """Each topic's source, in English."""
    folder = tmp_path_factory.mktemp("sources")
    for topic in TOPICS:
        write(folder / f"{topic}.txt", source(topic, "en"))
    return folder


@pytest.fixture(scope="session")
def library(models, source_folder, tmp_path_factory):
    """Shared, so not to be changed."""
    with Library(tmp_path_factory.mktemp("library")) as library:
        library.add(source_folder)
        yield library


@pytest.fixture(scope="session")
def command(models):
    return Path(sys.executable).with_name("crosstrace")


@pytest.fixture(scope="session")
def cli(command):
    def run(*arguments, **variables):
        done = subprocess.run(
            [command, *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            env=os.environ | variables,
            timeout=600,
        )
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def new_cluster(models, tmp_path_factory):
    """Real servers and real workers. If they cannot be installed, the tests that need them fail."""
    clusters = []

    def start():
        clusters.append(LocalCluster(tmp_path_factory.mktemp("cluster"), Settings()))
        clusters[-1].up()
        return clusters[-1]

    yield start
    for cluster in clusters:
        cluster.down()
        for server in "postgresql", "opensearch":
            shutil.rmtree((cluster.folder / server).resolve(), ignore_errors=True)


@pytest.fixture(scope="session")
def cluster(new_cluster):
    return new_cluster()


@pytest.fixture
def with_tesseract(monkeypatch):
    """conda-forge's, which has the data of every language."""
    install(prefix := Settings().cache / "tesseract", "tesseract=5")
    monkeypatch.setenv("PATH", f"{prefix / 'bin'}:{os.environ['PATH']}")
    return prefix


@pytest.fixture
def without_programs(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver


@pytest.fixture(scope="session")
def cluster_place(cluster):
    return cluster.url, cluster_database(cluster.settings)


@pytest.fixture(scope="session", params=["serve", "cluster"])
def place(request, command, tmp_path_factory):
    """A gateway's URL, and its database."""
    if request.param == "cluster":
        yield request.getfixturevalue("cluster_place")
        return
    library, port = tmp_path_factory.mktemp("served"), free_port()
    with serving(command, library, port):
        yield f"http://127.0.0.1:{port}", LibraryFolder(library, False, FINGERPRINT).store.database


@pytest.fixture
def admin(place, source_folder):
    caller = Caller(*place)
    caller.client.add(source_folder)
    return caller
