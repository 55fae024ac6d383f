"""Puts a Transformers model on its device, and tells what kind it is."""

from __future__ import annotations

import platform
from collections.abc import Mapping
from typing import Any

import torch
import transformers

from model_gates import Context, GateInputError
from model_gates_workers.encoder import Encoder
from model_gates_workers.language_model import LanguageModel
from model_gates_workers.packages import require
from model_gates_workers.prompts import Prompts

_MODEL_CLASSES = {
    "classifier": "AutoModelForSequenceClassification",
    "embedding": "AutoModel",
    "language-model": "AutoModelForCausalLM",
    "vision-language-model": "AutoModelForImageTextToText",
}


def load_backend(context: Context) -> object:
    options = context.options
    device = find_device(context.device)
    if device is None:
        return {}
    if "threads" in options:
        torch.set_num_threads(options["threads"])
    torch.set_grad_enabled(False)
    transformers.logging.disable_progress_bar()

    name, extra = options["model"], options["modelOptions"]
    source = {key: extra[key] for key in ("revision", "trust_remote_code") if key in extra}
    placement = place(device, options)
    try:
        config = transformers.AutoConfig.from_pretrained(name, **source)
    except (OSError, ValueError) as error:
        raise GateInputError(f"cannot load {name}: {error}") from None
    task = options.get("task") or task_of(config)

    model_class = getattr(transformers, _MODEL_CLASSES[task])
    model, report = model_class.from_pretrained(name, output_loading_info=True, **placement, **extra)
    # Transformers fills absent weights with random ones. Only the pooler, which nothing here reads, may be absent.
    absent = sorted(key for key in report["missing_keys"] if task != "embedding" or "pooler." not in key)
    if absent:
        raise GateInputError(f"{name} has no weights for {', '.join(absent[:3])}, so it is no {task}. Give task.")
    if "device_map" not in placement:
        model.to(device)

    tokenizer = transformers.AutoTokenizer.from_pretrained(name, **source)
    backend: Encoder | LanguageModel
    if task in ("classifier", "embedding"):
        backend = Encoder(model, tokenizer, task, options)
    else:
        processor = None
        if task == "vision-language-model":
            require("PIL")
            processor = transformers.AutoProcessor.from_pretrained(name, **source, **options["processorOptions"])
        backend = LanguageModel(model, Prompts(tokenizer, processor), options)
    backend.device = measure_device(model)
    return backend


def task_of(config: Any) -> str:
    architecture = (config.architectures or [""])[0]
    if architecture.endswith("ForSequenceClassification"):
        return "classifier"
    if hasattr(config, "vision_config") and type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING:
        return "vision-language-model"
    if architecture.endswith(("ForCausalLM", "LMHeadModel")):
        return "language-model"
    if architecture.endswith(("Model", "ForMaskedLM")) and not getattr(config, "is_encoder_decoder", False):
        return "embedding"
    raise GateInputError(
        f"cannot tell what a {architecture or config.model_type} does. Give task, or write a python({{ script }})."
    )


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
    for name in ("quantization", "gpuMemoryGb"):
        if options.get(name) and not device.startswith("cuda"):
            raise GateInputError(f"{name} needs CUDA, and the model was asked to run on {device}")
    if options.get("gpuMemoryGb"):
        share = options["gpuMemoryGb"] * 2**30 / torch.cuda.get_device_properties(device).total_memory
        torch.cuda.set_per_process_memory_fraction(min(1.0, share), device)

    dtype = options["dtype"] if options["dtype"] == "auto" else getattr(torch, options["dtype"])
    if not options.get("quantization"):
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
