"""How CTranslate2 runs the encoder and the translator."""

from crosstrace.errors import ModelUnavailable
from crosstrace.settings import Device

# T5 overflows in half precision, and the classifier was fitted to these very sums.
_COMPUTE_TYPE = "int8_float32"


def engine_options(device: Device, threads: int) -> dict[str, str | int]:
    """A batch for each core is faster than all cores on one batch. A GPU takes one at a time."""
    return {
        "device": device,
        "compute_type": _COMPUTE_TYPE,
        "inter_threads": threads if device == "cpu" else 1,
        "intra_threads": 1,
    }


def require_device(device: Device) -> None:
    import ctranslate2

    if device == "cuda" and not (
        ctranslate2.get_cuda_device_count()
        and _COMPUTE_TYPE in ctranslate2.get_supported_compute_types(device)
    ):
        raise ModelUnavailable(
            "CROSSTRACE_DEVICE is cuda, but no NVIDIA GPU with int8 is visible; "
            "check its driver, or unset it"
        )
