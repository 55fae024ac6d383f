"""The script that `python.coreml` starts."""

from __future__ import annotations

import os
import re
import runpy
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from model_gates import Context, DoesNotFitError, GateInputError, Tensor, serve
from model_gates_workers.packages import require

_UNITS = {"all": "ALL", "cpu": "CPU_ONLY", "cpu-gpu": "CPU_AND_GPU", "cpu-ane": "CPU_AND_NE"}
_ACCELERATORS = {"MLNeuralEngineComputeDevice": "Apple Neural Engine", "MLGPUComputeDevice": "Apple GPU"}
_HEAVY_LAYER = re.compile("conv|inner_?product|mat_?mul|lstm|gru|recurrent|rnn", re.IGNORECASE)

Options = list[dict[str, str]]


class CoreMl:
    def __init__(self, context: Context) -> None:
        require("coremltools", "numpy")
        import coremltools

        self._settings = context.options
        units = getattr(coremltools.ComputeUnit, _UNITS[self._settings["computeUnits"]])
        self._model = coremltools.models.MLModel(self._settings["model"], compute_units=units)
        refuse_unloaded(self._model)
        self._inputs = input_names(self._model)
        self.device = measure_device(self._model, units)

        self._hook: Mapping[str, Any] = {}
        if path := self._settings.get("preprocess"):
            sys.path.insert(0, os.path.dirname(path))
            self._hook = runpy.run_path(path)
            if not callable(self._hook.get("preprocess")):
                raise GateInputError(f"{path} must define preprocess(state, options, settings)")
        self._tokenizer: Any = load_tokenizer(self._settings["tokenizer"]) if "tokenizer" in self._settings else None
        self._prepared: tuple[object, Any] = (None, None)
        self.context_size = self._settings["length"] if self._tokenizer else None

    def run(self, feeds: Mapping[str, Tensor]) -> Any:
        outputs = self._model.predict({name: feed.numpy() for name, feed in feeds.items()})
        return {name: value for name, value in outputs.items() if hasattr(value, "dtype")}

    def prepare(self, state: object, options: Options) -> None:
        settings = {"tokenizer": self._tokenizer, "length": self._settings["length"]}
        feeds = self._hook["preprocess"](state, options, settings) if self._hook else self._token_feeds(state)
        self._prepared = ((state, options), feeds)

    def classify(self, state: object, options: Options) -> Any:
        import numpy

        if self._prepared[0] != (state, options):
            self.prepare(state, options)
        feeds, self._prepared = self._prepared[1], (None, None)
        outputs = self._model.predict(feeds)
        if "postprocess" in self._hook:
            return self._hook["postprocess"](outputs, options)

        name = self._settings.get("output", "logits" if len(outputs) > 1 else next(iter(outputs)))
        if name not in outputs:
            raise GateInputError(f"the model's outputs are {', '.join(outputs)}. Name one as output.")
        if isinstance(outputs[name], Mapping):
            return outputs[name]
        logits = numpy.asarray(outputs[name], dtype=numpy.float64).ravel()
        # A model that reads its options has a fixed number of places for them, and may have some to spare.
        if len(logits) < len(options) and self._hook:
            raise DoesNotFitError(f"the case has {len(options)} options, and the model has room for {len(logits)}")
        if len(logits) != len(options) and not self._hook:
            raise GateInputError(f"the model has {len(logits)} classes, and a case has {len(options)} options")
        weights = numpy.exp(logits[: len(options)] - logits[: len(options)].max())
        return weights / weights.sum()

    def _token_feeds(self, state: object) -> dict[str, Any]:
        import numpy

        encoding, length = self._tokenizer.encode(state), self._settings["length"]
        if len(encoding.ids) > length:
            raise DoesNotFitError(f"the input has {len(encoding.ids):,} tokens, and {length:,} fit")
        known = {
            "input_ids": encoding.ids,
            "attention_mask": encoding.attention_mask,
            "token_type_ids": encoding.type_ids,
        }
        if strays := [name for name in self._inputs if name not in known]:
            raise GateInputError(f"the model's inputs {', '.join(strays)} need a preprocess hook")
        padding = [0] * (length - len(encoding.ids))
        return {name: numpy.array([known[name] + padding], dtype=numpy.int32) for name in self._inputs}


def load_tokenizer(path: str) -> Any:
    require("tokenizers")
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(path)
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def refuse_unloaded(model: Any) -> None:
    """coremltools only warns of a model that Core ML could not compile. It raises the cause at the first prediction."""
    try:
        model.get_compiled_model_path()
    except Exception:
        try:
            model.predict({})
        except Exception as cause:
            raise GateInputError(f"Core ML cannot load the model: {cause}") from None


def input_names(model: Any) -> list[str]:
    """A package of several functions keeps its inputs with each, and runs its default one."""
    description = model.get_spec().description
    functions = getattr(description, "functions", ())
    described = next((one for one in functions if one.name == model.function_name), description)
    return [feature.name for feature in described.input]


def measure_device(model: Any, units: Any) -> dict[str, str] | None:
    """Where Core ML plans to do most of the work. Compute units only allow a device, and prove nothing."""
    if units.name == "CPU_ONLY":
        return {"kind": "cpu"}
    compiled = model.get_compiled_model_path()
    try:
        from coremltools.models.compute_plan import MLComputePlan

        plan = MLComputePlan.load_from_path(compiled, compute_units=units)
    except Exception as error:
        # Older systems have no compute plan. The model still runs, and no device is claimed.
        print(f"no compute plan: {error}", file=sys.stderr)
        return None

    structure = plan.model_structure
    if structure.program is not None:
        work = program_work(plan, structure.program.functions[model.function_name or "main"].block)
        on_cpu = 2 * work["cpu"] >= sum(work.values())
    elif structure.neuralnetwork is not None:
        work = network_work(plan, structure.neuralnetwork.layers)
        # Its layers have no estimated cost, so any one of them may be most of the work.
        on_cpu = "cpu" in work
    else:
        return None
    if not work:
        return None
    if on_cpu:
        return {"kind": "cpu"}
    del work["cpu"]
    return {"kind": "hardware", "api": "coreml", "name": work.most_common(1)[0][0]}


def program_work(plan: Any, block: Any) -> Counter[str]:
    work: Counter[str] = Counter()
    for operation in operations_in(block):
        usage = plan.get_compute_device_usage_for_mlprogram_operation(operation)
        cost = plan.get_estimated_cost_for_mlprogram_operation(operation)
        if usage and cost:
            work[device_of(usage)] += cost.weight
    return work


def network_work(plan: Any, layers: list[Any]) -> Counter[str]:
    heavy = [layer for layer in layers if _HEAVY_LAYER.search(layer.type)] or layers
    return Counter(device_of(plan.get_compute_device_usage_for_neuralnetwork_layer(layer)) for layer in heavy)


def device_of(usage: Any) -> str:
    return _ACCELERATORS.get(type(usage and usage.preferred_compute_device).__name__, "cpu")


def operations_in(block: Any) -> Iterator[Any]:
    for operation in block.operations:
        yield operation
        for inner in operation.blocks:
            yield from operations_in(inner)


if __name__ == "__main__":
    serve(CoreMl)
