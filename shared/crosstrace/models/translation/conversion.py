"""Converts published T5, OPUS-MT and M2M-100 weights for CTranslate2, without torch."""

import json
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import common_spec, transformer_spec
from safetensors.numpy import load_file
from sentencepiece import SentencePieceProcessor

from crosstrace.arrays import Floats
from crosstrace.errors import ModelUnavailable
from crosstrace.models.translation.published import SMALL_FILES

_Config = Mapping[str, Any]
_Weights = Mapping[str, Floats]

_ACTIVATIONS = {
    "relu": common_spec.Activation.RELU,
    "gelu": common_spec.Activation.GELU,
    "gated-gelu": common_spec.Activation.GELUTanh,
    "swish": common_spec.Activation.SWISH,
    "silu": common_spec.Activation.SWISH,
}


def convert_translator(published: Path, weight_files: Sequence[Path], target: Path) -> None:
    """Writes the model in int8 into `target`, with copies of the published small files."""
    if not weight_files:
        raise ModelUnavailable(
            f"{published} has no weights as safetensors, and a pickle is never loaded"
        )
    try:
        config = json.loads((published / "config.json").read_bytes())
        if (family := config["model_type"]) not in ("t5", "marian", "m2m_100"):
            raise ModelUnavailable(f"{published} is a {family}, not OPUS-MT, M2M-100 or T5")
        weights = {name: w for file in weight_files for name, w in load_file(file).items()}
        spec, tokens = (_t5 if family == "t5" else _sinusoidal)(config, weights, published)
        spec.register_source_vocabulary(tokens)
        spec.register_target_vocabulary(tokens)
        spec.validate()
    except ModelUnavailable:
        raise
    except Exception as error:  # A foreign folder can fail in any of four libraries.
        raise ModelUnavailable(f"cannot convert {published}: {error!r}") from error
    spec.optimize(quantization="int8")
    spec.save(str(target))
    for path in (path for pattern in SMALL_FILES for path in published.glob(pattern)):
        shutil.copyfile(path, target / f"published.{path.name}")


def _t5(config: _Config, weights: _Weights, folder: Path) -> tuple[Any, list[str]]:
    activation = config.get("feed_forward_proj", "relu")
    is_gated = activation.startswith("gated")
    spec = transformer_spec.TransformerSpec.from_config(
        (config["num_layers"], config.get("num_decoder_layers") or config["num_layers"]),
        config["num_heads"],
        activation=_ACTIVATIONS[activation],
        ffn_glu=is_gated,
        relative_attention_bias=True,
        rms_norm=True,
    )
    embeddings = _embeddings(weights)
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = embeddings
    spec.decoder.projection.weight = weights.get("lm_head.weight", embeddings)
    if config.get("scale_decoder_outputs", config.get("tie_word_embeddings", True)):
        spec.decoder.scale_outputs = config["d_model"] ** -0.5
    for side, stack in ("encoder", spec.encoder), ("decoder", spec.decoder):
        stack.scale_embeddings = False
        _norm(stack.layer_norm, weights, f"{side}.final_layer_norm")
        distances = weights[f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
        for number, layer in enumerate(stack.layer):
            at = f"{side}.block.{number}.layer"
            attentions = [(layer.self_attention, f"{at}.0", "SelfAttention")]
            if side == "decoder":
                attentions.append((layer.attention, f"{at}.1", "EncDecAttention"))
            for attention, place, kind in attentions:
                _attention(attention, weights, [f"{place}.{kind}.{name}" for name in "qkvo"])
                _norm(attention.layer_norm, weights, f"{place}.layer_norm")
                attention.queries_scale = 1.0
            layer.self_attention.relative_attention_bias = distances
            layer.self_attention.relative_attention_max_distance = np.int32(
                config.get("relative_attention_max_distance", 128)
            )
            at = f"{at}.{len(attentions)}"
            inner = (
                {"linear_0": "wi_0", "linear_0_noact": "wi_1"} if is_gated else {"linear_0": "wi"}
            )
            for field, name in (inner | {"linear_1": "wo"}).items():
                _linear(getattr(layer.ffn, field), weights, f"{at}.DenseReluDense.{name}")
            _norm(layer.ffn.layer_norm, weights, f"{at}.layer_norm")
    spec.config.bos_token = spec.config.decoder_start_token = "<pad>"
    pieces = SentencePieceProcessor(model_file=str(folder / "spiece.model"))
    return spec, _filled(pieces.id_to_piece(list(range(len(pieces)))), len(embeddings))


def _sinusoidal(config: _Config, weights: _Weights, folder: Path) -> tuple[Any, list[str]]:
    """OPUS-MT and M2M-100 name their weights alike."""
    is_marian, width = config["model_type"] == "marian", config["d_model"]
    spec = transformer_spec.TransformerSpec.from_config(
        (config["encoder_layers"], config["decoder_layers"]),
        config["encoder_attention_heads"],
        pre_norm=not is_marian,
        activation=_ACTIVATIONS[config["activation_function"]],
    )
    numbers = json.loads((folder / "vocab.json").read_bytes())
    tokens, embeddings = sorted(numbers, key=numbers.get), _embeddings(weights)
    if is_marian:
        # Its last token only pads, and stands for the zeros that Marian's decoder starts from.
        tokens, embeddings = tokens[:-1], embeddings[:-1]
        spec.decoder.start_from_zero_embedding = True
        if (bias := weights.get("final_logits_bias")) is not None:
            spec.decoder.projection.bias = bias[0, :-1]
    else:
        special = json.loads((folder / "special_tokens_map.json").read_bytes())
        tokens = _filled(tokens + special["additional_special_tokens"], len(embeddings))
    spec.config.decoder_start_token = "</s>"
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = embeddings
    spec.decoder.projection.weight = embeddings

    # M2M-100 counts positions from 2, and spreads its wavelengths slightly wider.
    positions = np.arange(config["max_position_embeddings"]) + (0 if is_marian else 2)
    angles = np.outer(positions, 1e-4 ** (np.arange(width // 2) / (width // 2 - (not is_marian))))
    for side, stack in ("encoder", spec.encoder), ("decoder", spec.decoder):
        stack.scale_embeddings = width**0.5 if config["scale_embedding"] else 1.0
        stack.position_encodings.encodings = np.hstack([np.sin(angles), np.cos(angles)], dtype="f4")
        if not is_marian:
            _norm(stack.layer_norm, weights, f"model.{side}.layer_norm")
        for number, layer in enumerate(stack.layer):
            at = f"model.{side}.layers.{number}"
            attentions = [(layer.self_attention, f"{at}.self_attn")]
            if side == "decoder":
                attentions.append((layer.attention, f"{at}.encoder_attn"))
            for attention, place in attentions:
                _attention(
                    attention, weights, [f"{place}.{n}_proj" for n in ("q", "k", "v", "out")]
                )
                _norm(attention.layer_norm, weights, f"{place}_layer_norm")
            _linear(layer.ffn.linear_0, weights, f"{at}.fc1")
            _linear(layer.ffn.linear_1, weights, f"{at}.fc2")
            _norm(layer.ffn.layer_norm, weights, f"{at}.final_layer_norm")
    return spec, tokens


def _embeddings(weights: _Weights) -> Floats:
    """A file holds tied weights under any one of their names."""
    names = ("shared.weight", "embed_tokens.weight", "lm_head.weight")
    return next(weights[name] for end in names for name in weights if name.endswith(end))


def _filled(tokens: list[str], size: int) -> list[str]:
    return tokens + [f"<unused-{number}>" for number in range(size - len(tokens))]


def _attention(spec: Any, weights: _Weights, names: Sequence[str]) -> None:
    """Queries, keys, values and output. CTranslate2 fuses those that read the same input."""
    groups = [names[:3], names[3:]] if len(spec.linear) == 2 else [names[:1], names[1:3], names[3:]]
    for linear, group in zip(spec.linear, groups, strict=True):
        _linear(linear, weights, *group)


def _linear(spec: Any, weights: _Weights, *names: str) -> None:
    spec.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
    if f"{names[0]}.bias" in weights:
        spec.bias = np.concatenate([weights[f"{name}.bias"] for name in names])


def _norm(spec: Any, weights: _Weights, name: str) -> None:
    spec.gamma = weights[f"{name}.weight"]
    if f"{name}.bias" in weights:
        spec.beta = weights[f"{name}.bias"]
