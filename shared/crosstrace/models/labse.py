"""Finds LaBSE's published files, in a folder or on the Hugging Face hub."""

import hashlib
from pathlib import Path

from crosstrace.errors import ModelUnavailable

NAME = "sentence-transformers/LaBSE"
REVISION = "836121a0533e5664b21c7aacc5d22951f2b8b25b"

# The classifier was fitted to these very weights, and indexes hold this tokenizer's ids.
_SHA256 = {
    "config.json": "b6bd83d561db8d2ccb7f44dafcd945e39bea16dc2819072ffb10adb45608b029",
    "tokenizer.json": "d09046654dc5151fc313613f16768b6ecc1e5e3bddbc9c8aca209a5f23fe3cd3",
    "2_Dense/model.safetensors": "f866c945fa2147ce4940c8ead0b4b20af4217e0f4664bd35f41c2a0967c4fe77",
    "model.safetensors": "77d8e1f2dbab6eb5d3c261ce9d3dbf1e3c69e02938c95f934f94f42c22dfa31f",
}


def published_files(folder: Path | None) -> Path:
    """The folder that holds the pinned revision. With none given, it is downloaded once."""
    folder = folder or _download()
    for name, expected in _SHA256.items():
        try:
            with (folder / name).open("rb") as file:
                found = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise ModelUnavailable(f"cannot read {folder / name}: {error.strerror}") from error
        if found != expected:
            raise ModelUnavailable(f"{folder / name} is not the file of {NAME} at {REVISION}")
    return folder


def _download() -> Path:
    from huggingface_hub import hf_hub_download

    try:
        files = [Path(hf_hub_download(NAME, name, revision=REVISION)) for name in _SHA256]
    except Exception as error:  # The hub's client raises from three unrelated hierarchies.
        raise ModelUnavailable(
            f"cannot download {NAME} ({error}); connect this machine once, "
            "or set CROSSTRACE_ENCODER_MODEL to a folder with its files"
        ) from error
    return files[0].parent
