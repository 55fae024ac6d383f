"""The pipeline that a Sentence Transformers folder describes. What cannot be followed is refused by the file's name."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import torch

from model_gates_workers.model_files import ModelFiles

Step = Callable[[Any], Any]


def _weighted_mean(states: Any, first: int) -> Any:
    weights = torch.arange(first + 1, first + len(states) + 1, dtype=states.dtype)
    return weights @ states / weights.sum()


# Each takes one text's token vectors, and the position of the first.
POOLINGS: dict[str, Callable[[Any, int], Any]] = {
    "cls": lambda states, _: states[0],
    "max": lambda states, _: states.amax(0),
    "mean": lambda states, _: states.mean(0),
    "mean_sqrt_len_tokens": lambda states, _: states.sum(0) / len(states) ** 0.5,
    "weightedmean": _weighted_mean,
    "lasttoken": lambda states, _: states[-1],
}
# Older folders have a flag for each, and several are joined in this order.
_FLAGS = ("cls_token", "max_tokens", "mean_tokens", "mean_sqrt_len_tokens", "weightedmean_tokens", "lasttoken")
_POOLING_FLAGS = {f"pooling_mode_{flag}": mode for flag, mode in zip(_FLAGS, POOLINGS)}

_SETTINGS = "config_sentence_transformers.json"
_OLD_NAMES = ("bert", "roberta", "distilbert", "camembert", "albert", "xlm-roberta", "xlnet")
_PLAIN_TRANSFORMER = {
    "transformer_task": "feature-extraction",
    "modality_config": {"text": {"method": "forward", "method_output_name": "last_hidden_state"}},
    "module_output_name": "token_embeddings",
}
_ON_THE_POOLED = {"module_input_name": "sentence_embedding", "module_output_name": "sentence_embedding"}


def _normalize(vectors: Any) -> Any:
    return torch.nn.functional.normalize(vectors, dim=-1)


@dataclass
class SentenceFiles:
    """The defaults are those of a model without such files."""

    pooling: list[str] = field(default_factory=lambda: ["mean"])
    pools_prompt: bool = True
    steps: list[Step] = field(default_factory=lambda: [_normalize])
    prompts: dict[str | None, str] = field(default_factory=dict)
    length: int | None = None
    cuts: bool = False
    lower_case: bool = False


def read_sentence_files(files: ModelFiles) -> SentenceFiles:
    modules = files.json("modules.json")
    if modules is None:
        return SentenceFiles()
    kinds = [_kind(module["type"]) for module in modules]
    if kinds[:2] != ["Transformer", "Pooling"] or modules[0]["path"] or not set(kinds[2:]) <= set(_STEPS):
        followed = f"a Transformer in the folder itself, Pooling, and then {', '.join(_STEPS)}"
        raise files.refusal("modules.json", f"lists {', '.join(kinds)}, and only this is followed: {followed}")

    settings = files.json(_SETTINGS) or {}
    if settings.get("model_type", "SentenceTransformer") != "SentenceTransformer":
        raise files.refusal(_SETTINGS, f"describes a {settings['model_type']}, which is not followed")
    steps = [_STEPS[kind](files, module["path"]) for kind, module in zip(kinds[2:], modules[2:])]
    if width := settings.get("truncate_dim"):
        steps.append(lambda vectors: vectors[:, :width])

    names = (f"sentence_{name}_config.json" for name in _OLD_NAMES)
    file = next((name for name in names if files.path(name)), None)
    taken = ("max_seq_length", "do_lower_case", "unpad_inputs")
    encoder = _config(files, file, taken, _PLAIN_TRANSFORMER) if file else {}
    return SentenceFiles(
        *_pooling(files, f"{modules[1]['path']}/config.json"),
        steps,
        _prompts(files, settings),
        length=encoder.get("max_seq_length"),
        cuts=True,
        lower_case=bool(encoder.get("do_lower_case")),
    )


def cross_encoder_notes(files: ModelFiles, config: Any) -> list[str]:
    """What a CrossEncoder's files ask for beyond the model itself."""
    settings = files.json(_SETTINGS) or {}
    if len(files.json("modules.json") or []) > 1:
        raise files.refusal("modules.json", "lists modules after the classifier, which are not followed")
    if _prompts(files, settings).get(None):
        raise files.refusal(_SETTINGS, "has a default prompt, which is not followed for a classifier")
    activation = (
        settings.get("activation_fn")
        or getattr(config, "sentence_transformers", {}).get("activation_fn")
        or getattr(config, "sbert_ce_default_activation_function", "Identity")
    ).rpartition(".")[2]
    return (
        [] if activation == "Identity" else [f"the scores are the logits, before the {activation} that its files name"]
    )


def _kind(class_path: str) -> str:
    return class_path.rpartition(".")[2] if class_path.startswith("sentence_transformers.") else class_path


def _config(files: ModelFiles, file: str, taken: tuple[str, ...], usual: Mapping[str, Any]) -> dict[str, Any]:
    """A module's settings. One that is not among those `taken` must be unset, or have its `usual` value."""
    config: dict[str, Any] | None = files.json(file)
    if config is None:
        raise files.refusal(file, "is missing, though modules.json lists its module")
    for key, value in config.items():
        if key not in taken and value and value != usual.get(key):
            raise files.refusal(file, f"sets {key}, which is not followed")
    return config


def _pooling(files: ModelFiles, file: str) -> tuple[list[str], bool]:
    taken = ("pooling_mode", "include_prompt", "embedding_dimension", "word_embedding_dimension", *_POOLING_FLAGS)
    config = _config(files, file, taken, {})
    named = config.get("pooling_mode") or [mode for flag, mode in _POOLING_FLAGS.items() if config.get(flag)] or "mean"
    modes = [named] if isinstance(named, str) else named
    if strays := [mode for mode in modes if mode not in POOLINGS]:
        raise files.refusal(file, f"has the pooling_mode {strays[0]}, which is not followed")
    return modes, config.get("include_prompt", True)


def _prompts(files: ModelFiles, settings: Mapping[str, Any]) -> dict[str | None, str]:
    """By role. A text without one takes the default prompt."""
    named = settings.get("prompts") or {}
    default = settings.get("default_prompt_name")
    if default and default not in named:
        raise files.refusal(_SETTINGS, f"has the default_prompt_name {default}, and no such prompt")
    document = next((named[name] for name in ("document", "passage", "corpus") if name in named), "")
    return {"query": named.get("query") or "", "document": document or "", None: named.get(default) or ""}


def _with_weights(files: ModelFiles, folder: str, **layers: Any) -> Any:
    module = torch.nn.ModuleDict(layers)
    if path := files.path(f"{folder}/model.safetensors"):
        from safetensors.torch import load_file

        weights = load_file(path)
    elif path := files.path(f"{folder}/pytorch_model.bin"):
        weights = torch.load(path, map_location="cpu", weights_only=True)
    else:
        raise files.refusal(f"{folder}/model.safetensors", "is missing, though modules.json lists its module")
    try:
        module.load_state_dict(weights)
    except RuntimeError as error:
        raise files.refusal(f"{folder}/config.json", f"does not fit its weights ({error})") from None
    return module


def _dense(files: ModelFiles, folder: str) -> Step:
    file = f"{folder}/config.json"
    config = _config(files, file, ("in_features", "out_features", "bias", "activation_function"), _ON_THE_POOLED)
    name = config.get("activation_function", "torch.nn.Tanh")
    activation = getattr(torch.nn, name.rpartition(".")[2], None) if name.startswith("torch.nn.") else None
    if activation is None:
        raise files.refusal(file, f"has the activation_function {name}, which is not followed")
    linear = torch.nn.Linear(config["in_features"], config["out_features"], config.get("bias", True))
    module = _with_weights(files, folder, linear=linear, activation_function=activation())
    step: Step = torch.nn.Sequential(*module.values()).eval()
    return step


def _layer_norm(files: ModelFiles, folder: str) -> Step:
    config = _config(files, f"{folder}/config.json", ("dimension",), {})
    step: Step = _with_weights(files, folder, norm=torch.nn.LayerNorm(config["dimension"]))["norm"]
    return step


def _unit_length(files: ModelFiles, folder: str) -> Step:
    if files.path(file := f"{folder}/config.json"):
        _config(files, file, (), _ON_THE_POOLED)
    return _normalize


_STEPS: dict[str, Callable[[ModelFiles, str], Step]] = {
    "Dense": _dense,
    "LayerNorm": _layer_norm,
    "Normalize": _unit_length,
    "Dropout": lambda files, folder: torch.nn.Identity(),
}
