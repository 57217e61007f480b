"""The tests' own texts."""

import tomllib
from pathlib import Path

import crosstrace

LANGUAGES = ("en", "de", "es", "ru", "zh")
TOPICS = tomllib.loads((Path(__file__).parent / "data" / "topics.toml").read_text("utf-8"))


def sentences(topic, role, language):
    return TOPICS[topic][role][language].split(" | ")


def join(pieces, language):
    return ("" if language == "zh" else " ").join(pieces)


def source(topic, language):
    return join(sentences(topic, "source", language), language)


def innocent(topic, language):
    return join(sentences(topic, "innocent", language), language)


def essay(topic, language):
    """The topic's source passage between two innocent paragraphs."""
    before, after = [innocent(other, language) for other in TOPICS if other != topic][:2]
    return f"{before}\n\n{source(topic, language)}\n\n{after}\n"


def document(text, name="essay.txt"):
    return crosstrace.extract(name, text.encode())


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path
