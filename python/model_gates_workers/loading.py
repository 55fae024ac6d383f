"""Loads a Transformers model, and puts it on its device."""

from __future__ import annotations

import platform
from collections.abc import Mapping
from typing import Any

import torch
import transformers

from model_gates import Context, GateInputError
from model_gates_workers.model_files import ModelFiles
from model_gates_workers.packages import require
from model_gates_workers.sentence_files import cross_encoder_notes
from model_gates_workers.tasks import backend_for, model_class, task_of

# Weights that nothing here reads: an encoder's pooler, and what a speech model masks with in training.
_UNREAD = {"embedding": "pooler.", "transcriber": "masked_spec_embed"}


def load_backend(context: Context) -> object:
    options = context.options
    device = find_device(context.device)
    if device is None:
        return {}
    if "threads" in options:
        torch.set_num_threads(options["threads"])
    torch.set_grad_enabled(False)
    transformers.logging.disable_progress_bar()

    files = ModelFiles(options["model"], options["modelOptions"])
    placement = place(device, options)
    config = files.load(transformers.AutoConfig)
    task = options.get("task") or task_of(config, files)
    model = load_model(task, config, files.name, {**placement, **options["modelOptions"]})
    if "device_map" not in placement:
        model.to(device)
    if options.get("quantization") == "int8":
        quantize(model)

    backend = backend_for(task, model, files, options)
    backend.device = measure_device(model)
    description = {
        "task": task,
        "generates": model.can_generate(),
        "id2label": model.config.id2label,
        "problem_type": getattr(model.config, "problem_type", None),
        "rank_notes": cross_encoder_notes(files, config) if task == "classifier" else [],
        "has_role_prompts": getattr(backend, "has_role_prompts", False),
        "has_template": getattr(backend, "has_template", False),
        "generation": getattr(backend, "generation", {}),
    }
    backend.describe = lambda: description
    return backend


def load_model(task: str, config: Any, name: str, arguments: Mapping[str, Any]) -> Any:
    try:
        model, report = model_class(task, config).from_pretrained(name, output_loading_info=True, **arguments)
    except ImportError as error:
        raise GateInputError(f"cannot load {name}: {str(error).strip()}") from None
    # Transformers fills absent weights with random ones.
    absent = sorted(key for key in report["missing_keys"] if task not in _UNREAD or _UNREAD[task] not in key)
    if absent:
        raise GateInputError(f"{name} has no weights for {', '.join(absent[:3])}, so it is no {task}. Give task.")
    return model


def quantize(model: Any) -> None:
    """PyTorch's dynamic quantization, with its defaults."""
    if not any(type(module) is torch.nn.Linear for module in model.modules()):
        raise GateInputError("quantization int8 applies to Linear layers, and this model has none")
    torch.ao.quantization.quantize_dynamic(model, {torch.nn.Linear}, torch.qint8, inplace=True)


def find_device(request: Mapping[str, str]) -> str | None:
    """PyTorch's name for the device that was asked for. There is no falling back on the CPU."""
    if request["kind"] == "cpu":
        return "cpu"
    api = request.get("api")
    if request["kind"] == "hardware" and api in (None, "cuda") and torch.cuda.is_available():
        return "cuda:0"
    if request["kind"] == "hardware" and api in (None, "metal") and torch.backends.mps.is_available():
        return "mps"
    return None


def place(device: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """Caps the device's memory, and gives the arguments of `from_pretrained` that decide how weights are held."""
    is_nf4 = options.get("quantization") == "nf4"
    for name, given in (("quantization", is_nf4), ("gpuMemoryGb", options.get("gpuMemoryGb"))):
        if given and not device.startswith("cuda"):
            raise GateInputError(f"{name} needs CUDA, and the model was asked to run on {device}")
    if options.get("quantization") == "int8" and device != "cpu":
        raise GateInputError(f"quantization int8 needs the CPU, and the model was asked to run on {device}")
    if options.get("gpuMemoryGb"):
        share = options["gpuMemoryGb"] * 2**30 / torch.cuda.get_device_properties(device).total_memory
        torch.cuda.set_per_process_memory_fraction(min(1.0, share), device)

    dtype = options["dtype"] if options["dtype"] == "auto" else getattr(torch, options["dtype"])
    if not is_nf4:
        return {"dtype": dtype}
    require("accelerate", "bitsandbytes")
    quantization = transformers.BitsAndBytesConfig(
        load_in_4bit=True,
        bnb_4bit_quant_type="nf4",
        bnb_4bit_use_double_quant=True,
        bnb_4bit_compute_dtype=torch.bfloat16 if dtype == "auto" else dtype,
    )
    # One device for all: "auto" would quietly leave on the CPU what the cap has no room for.
    return {"dtype": dtype, "quantization_config": quantization, "device_map": {"": device}}


def measure_device(model: Any) -> dict[str, str]:
    """Where the weights are. If any stayed on the CPU, the model does not count as running on a GPU."""
    devices = {parameter.device for parameter in model.parameters()}
    types = {device.type for device in devices}
    if types == {"cuda"}:
        names = sorted({torch.cuda.get_device_name(device) for device in devices})
        return {"kind": "hardware", "api": "cuda", "name": ", ".join(names)}
    if types == {"mps"}:
        return {"kind": "hardware", "api": "metal", "name": f"Apple GPU ({platform.machine()})"}
    return {"kind": "cpu"}
