"""quantize_onnx.py FOLDER: a small network with seeded faults, in each form that ONNX Runtime's tools write."""

import logging
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from onnxruntime import quantization as q
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from onnxruntime.transformers.float16 import convert_float_to_float16

WIDTH = 64
FAULTS: dict[str, Callable[[Any], Any]] = {
    "sound": lambda weight: weight,
    "scaled": lambda weight: weight * 1.05,
    "zeroed": np.zeros_like,
    "transposed": np.transpose,
    "shuffled": lambda weight: np.random.default_rng(2).permutation(weight.ravel()).reshape(weight.shape),
}


def network(fault: str) -> Any:
    random = np.random.default_rng(1)
    square, row = (WIDTH, WIDTH), (WIDTH,)
    shapes = {"table": (100, WIDTH), "kernel": (WIDTH, WIDTH, 3), "kernel_bias": row, "first": square}
    shapes |= {"first_bias": row, "gain": row, "second": square, "head": (10, WIDTH), "head_bias": (10,)}
    weights = {name: random.standard_t(6, shape) * 0.1 for name, shape in shapes.items()}
    weights["second"] = FAULTS[fault](weights["second"])
    steps: list[tuple[str, list[str], dict[str, Any]]] = [
        ("Transpose", [], {"perm": [0, 2, 1]}),
        ("Conv", ["kernel", "kernel_bias"], {"pads": [1, 1]}),
        ("Relu", [], {}),
        ("Transpose", [], {"perm": [0, 2, 1]}),
        ("MatMul", ["first"], {}),
        ("Add", ["first_bias"], {}),
        ("LayerNormalization", ["gain"], {}),
        ("MatMul", ["second"], {}),
        ("Sigmoid", [], {}),
        ("ReduceMean", [], {"axes": [1], "keepdims": 0}),
        ("Gemm", ["head", "head_bias"], {"transB": 1}),
        ("Softmax", [], {}),
    ]
    nodes = [helper.make_node("Gather", ["table", "ids"], ["t0"], "/0/Gather")]
    for at, (op, inputs, attributes) in enumerate(steps, 1):
        nodes.append(helper.make_node(op, [f"t{at - 1}", *inputs], [f"t{at}"], f"/{at}/{op}", **attributes))
    graph = helper.make_graph(
        nodes,
        "network",
        [helper.make_tensor_value_info("ids", TensorProto.INT64, ["batch", 8])],
        [helper.make_tensor_value_info(f"t{len(steps)}", TensorProto.FLOAT, ["batch", 10])],
        [numpy_helper.from_array(weight.astype(np.float32), name) for name, weight in weights.items()],
    )
    return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 17)])


class Inputs:
    def __init__(self) -> None:
        self.rest = [{"ids": np.arange(96).reshape(12, 8)}]

    def get_next(self) -> Any:
        return self.rest.pop() if self.rest else None


def static(source: Path, target: Path, **options: Any) -> None:
    q.quantize_static(source, target, Inputs(), **options)


def half(source: Path, target: Path, **options: Any) -> None:
    onnx.save(convert_float_to_float16(onnx.load(source), **options), target)


def n_bits(source: Path, target: Path, **options: Any) -> None:
    quantizer = MatMulNBitsQuantizer(onnx.load(source), **{"block_size": 32, **options})
    quantizer.process()
    quantizer.model.save_model_to_file(str(target))


def external(source: Path, target: Path) -> None:
    onnx.save(onnx.load(source), target, save_as_external_data=True, location=f"{target.name}_data")


UNSIGNED = {"activation_type": q.QuantType.QUInt8, "weight_type": q.QuantType.QUInt8}
FORMS: dict[str, Callable[[Path, Path], None]] = {
    "external": external,
    "int8": q.quantize_dynamic,
    "uint8_channels": partial(q.quantize_dynamic, weight_type=q.QuantType.QUInt8, per_channel=True, reduce_range=True),
    "qdq": static,
    "qdq_channels": partial(static, per_channel=True),
    "qoperator": partial(static, quant_format=q.QuantFormat.QOperator, **UNSIGNED),
    "float16": half,
    "float16_inside": partial(half, keep_io_types=True),
    "q4": partial(n_bits, is_symmetric=True),
    "q4_zeros": partial(n_bits, is_symmetric=False, block_size=128),
    "q4_gather": partial(n_bits, op_types_to_quantize=("MatMul", "Gather")),
    "q4_qdq": partial(n_bits, quant_format=q.QuantFormat.QDQ),
    "q8": partial(n_bits, bits=8),
}

if __name__ == "__main__":
    logging.disable(logging.WARNING)
    for name in FAULTS:
        plain = Path(sys.argv[1], f"{name}.onnx")
        onnx.save(network(name), plain)
        for form, write in FORMS.items():
            write(plain, plain.with_name(f"{name}-{form}.onnx"))
