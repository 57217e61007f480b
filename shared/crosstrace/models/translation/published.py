"""Finds a translation model's published files, in a folder or on the Hugging Face hub."""

import hashlib
from contextlib import suppress
from pathlib import Path

from crosstrace.errors import ModelUnavailable

#: The revision that a hub name stands for, unless it has one after an @.
_PINNED = {"google/flan-t5-base": "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2"}
#: All but the weights.
SMALL_FILES = ("*.json", "*.model", "*.spm")
_WEIGHTS = "*.safetensors"
# The hub's own account, which offers safetensors for a model that was published as a pickle.
_HUB_CONVERTER = "SFconvertbot"


def label(model: str) -> str:
    """Names the model in reports and caches. A folder's changes when its files do."""
    if not (folder := Path(model)).is_dir():
        return f"{model}@{_PINNED[model][:12]}" if model in _PINNED else model
    files = sorted(path for path in folder.iterdir() if path.is_file())
    digest = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            size = file.seek(0, 2)
            # Training changes every weight, so a sample tells two models apart.
            file.seek(size // 2)
            digest.update(f"{path.name} {size}".encode() + file.read(65_536))
    return f"{folder.resolve().name}@{digest.hexdigest()[:12]}"


def published_files(model: str) -> tuple[Path, list[Path]]:
    """The folder with the configuration and the tokenizer, and the files with the weights."""
    if (folder := Path(model)).is_dir():
        return folder, sorted(folder.glob(_WEIGHTS))
    from huggingface_hub import HfApi, snapshot_download

    name, _, revision = model.partition("@")

    def fetch(at: str | None, *patterns: str) -> Path:
        return Path(str(snapshot_download(name, revision=at, allow_patterns=list(patterns))))

    try:
        folder = weights = fetch(revision or _PINNED.get(name), *SMALL_FILES, _WEIGHTS)
        if not any(folder.glob(_WEIGHTS)):
            offers = HfApi().get_repo_discussions(
                name, author=_HUB_CONVERTER, discussion_type="pull_request"
            )
            with suppress(StopIteration):
                weights = fetch(next(iter(offers)).git_reference, _WEIGHTS)
    except Exception as error:  # The hub's client raises from three unrelated hierarchies.
        cause = str(error).strip().partition("\n")[0]
        raise ModelUnavailable(
            f"the translation model {model} is no folder, and cannot be downloaded ({cause}); "
            "set CROSSTRACE_TRANSLATION_MODEL to another hub name or to a folder"
        ) from error
    return folder, sorted(weights.glob(_WEIGHTS))
