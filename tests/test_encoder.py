"""The encoder, its tokenizer, and the paths that its cosines make."""

import ctranslate2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from crosstrace import Settings
from crosstrace.errors import ModelUnavailable
from crosstrace.models.loader import Models
from crosstrace.models.wordpieces import WordPieces
from crosstrace.stages.classification.paths import PATH_FEATURES, path_features
from topics import LANGUAGES, TOPICS, source


@pytest.fixture(scope="module")
def tokenizers(models):
    models.encode(["Ready."])
    [path] = models.settings.cache.glob("labse-*/encoder/tokenizer.json")
    return WordPieces.of(path), Tokenizer.from_file(str(path)).compile()


@given(
    st.sampled_from([source(topic, language) for topic in TOPICS for language in LANGUAGES])
    | st.sampled_from(["a" * 100, "a" * 101, "[SEP] ##ing", ""])
    | st.text(st.characters(codec="utf-8", max_codepoint=0x52F) | st.sampled_from("中の한😀\u200b"))
)
def test_the_tokenizer_gives_the_published_ones_ids(tokenizers, text):
    ours, published = tokenizers
    [expected] = published.encode_batch([text], encode_special_tokens=True)
    assert ours.tokenise(text, 9999) == expected.ids
    assert ours.tokenise(text, 8) == [*expected.ids[:-1][:7], expected.ids[-1]]


def test_a_gpu_gives_the_same_vectors_or_its_lack_is_named(models):
    on_gpu, texts = Models(Settings(device="cuda")), [source("bees", "de"), "Ja."]
    if ctranslate2.get_cuda_device_count():
        assert (on_gpu.encode(texts) * models.encode(texts)).sum(axis=1).min() > 0.99
    else:
        with pytest.raises(ModelUnavailable, match="CROSSTRACE_DEVICE is cuda, but no NVIDIA GPU"):
            on_gpu.encode(texts)


def paths(rows, columns):
    """Each sentence is a string, whose letters are its contents."""
    sentences = [*rows, *columns]
    vectors = np.array([[20 * each.count(letter) for letter in "abcdxyz"] for each in sentences])
    cells = np.array([(0, r, c) for r in range(len(rows)) for c in range(len(columns))])
    numbers = cells[:, 1:] + (0, len(rows))
    found = path_features(cells, numbers, (vectors @ vectors.T).astype(np.float32))
    return dict(zip(PATH_FEATURES, found.T.reshape(-1, len(rows), len(columns)), strict=True))


def test_a_path_gains_by_steps_in_order_and_not_by_crossed_ones():
    assert paths("ab", "ab")["path_gain"][0, 0] == pytest.approx(np.tanh(0.9))
    assert paths("axb", "ab")["path_gain"][0, 0] == pytest.approx(np.tanh(0.86))
    assert paths("axxb", "bxxa")["path_beside"][0, 3] == 0


def test_a_split_sentence_is_one_step_and_its_neighbour_no_part_of_it():
    found = paths(["ab"], ["a", "b", "x"])
    assert found["step_cosine"][0, :2] == pytest.approx(1)
    assert found["gain_from_joining"][0, 1] > 0 > found["gain_from_joining"][0, 2]
    assert found["path_shortfall"][0, 0] == 0 < found["path_shortfall"][0, 2]
