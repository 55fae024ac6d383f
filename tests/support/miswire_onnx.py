"""miswire_onnx.py FOLDER: quantize_onnx.py's network, quantized by ONNX Runtime, and with a fault planted after."""

import logging
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from quantize_onnx import FORMS, network, static

Fault = Callable[[Any], None]


def node_of(graph: Any, name: str) -> Any:
    return next(node for node in graph.node if node.name == name)


def wire(name: str, port: int, source: str) -> Fault:
    return lambda graph: node_of(graph, name).input.__setitem__(port, source)


def change(name: str, how: Callable[[Any], Any]) -> Fault:
    def plant(graph: Any) -> None:
        tensor = next(one for one in graph.initializer if one.name == name)
        values = numpy_helper.to_array(tensor)
        tensor.CopyFrom(numpy_helper.from_array(np.asarray(how(values)).astype(values.dtype), name))

    return plant


def before(name: str, port: int, op: str, *more: str, **attributes: Any) -> Fault:
    def plant(graph: Any) -> None:
        node = node_of(graph, name)
        graph.node.append(helper.make_node(op, [node.input[port], *more], ["added"], "added", **attributes))
        node.input[port] = "added"

    return plant


def cast_for_dequantize(graph: Any) -> None:
    node = node_of(graph, "t7_DequantizeLinear")
    node.CopyFrom(helper.make_node("Cast", node.input[:1], node.output, "cast", to=onnx.TensorProto.FLOAT))


def coarse(scales: str, codes: str, factor: Any) -> list[Fault]:
    return [change(scales, lambda all: all * factor), change(codes, lambda all: np.round(all / factor))]


FIRST_EIGHT = np.arange(64) < 8
FAULTS: dict[str, tuple[str, list[Fault]]] = {
    "other_zero": ("int8", [wire("/8/MatMul_quant", 2, "t4_zero_point")]),
    "no_zero": ("int8", [wire("/8/MatMul_quant", 2, "")]),
    "other_scale": ("int8", [wire("/8/MatMul_quant_scales_mul", 0, "t4_scale")]),
    "zero_for_scale": ("int8", [wire("/8/MatMul_quant_scales_mul", 0, "t7_zero_point")]),
    "extra_factor": ("int8", [before("/8/MatMul_quant_scales_mul", 0, "Mul", "first_scale")]),
    "conv_zero": ("int8", [wire("/2/Conv_quant", 2, "")]),
    "dq_scale": ("qdq", [wire("t7_DequantizeLinear", 1, "t3_scale")]),
    "dq_zero": ("qdq", [wire("t4_DequantizeLinear", 2, "")]),
    "dq_cast": ("qdq", [cast_for_dequantize]),
    "nan_range": ("qdq", [change("t7_scale", lambda scale: scale * np.nan)]),
    "relu_range": ("qdq", [change("t3_zero_point", lambda zero: 0)]),
    "untraced": ("qdq", [before("t7_DequantizeLinear", 0, "Abs")]),
    "chain_scale": ("qoperator", [wire("/9/Sigmoid_quant", 1, "t7_scale")]),
    "chain_output": ("qoperator", [wire("/8/MatMul_quant", 7, "t2_zero_point")]),
    "gemm_zero": ("qoperator", [wire("/11/Gemm_quant", 2, "t8_zero_point")]),
    "moved_scale": ("qoperator", [wire("/5/MatMul_quant", 1, "t7_scale")]),
    "coarse": ("int8", coarse("second_scale", "second_quantized", 20)),
    "coarse_columns": ("qdq_channels", coarse("second_scale", "second_quantized", np.where(FIRST_EIGHT, 300, 1))),
    "coarse_blocks": (
        "q4",
        [
            change("second_scales", lambda all: all.reshape(64, 2) * np.where(FIRST_EIGHT, 300, 1)[:, None]),
            change("second_Q4", lambda all: np.where(FIRST_EIGHT[:, None, None], 0x88, all)),
        ],
    ),
    "nan_scale": ("int8", [change("second_scale", lambda scale: scale * np.nan)]),
    "one_bias": ("int8", [change("first_bias", lambda all: np.where(np.arange(64) == 5, 30, all))]),
}

if __name__ == "__main__":
    logging.disable(logging.WARNING)
    folder = Path(sys.argv[1])
    onnx.save(network("sound"), folder / "sound.onnx")
    for form in {form for form, _ in FAULTS.values()}:
        FORMS[form](folder / "sound.onnx", folder / f"{form}.onnx")
    static(folder / "sound.onnx", folder / "late.onnx", extra_options={"AddQDQPairToWeight": True})
    for name, (form, faults) in FAULTS.items():
        model = onnx.load(folder / f"{form}.onnx")
        for plant in faults:
            plant(model.graph)
        onnx.save(model, folder / f"{name}.onnx")
