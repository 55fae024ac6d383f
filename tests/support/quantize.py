"""Runs ONNX Runtime's own quantizers: quantize.py JOBS, where JOBS is a JSON list of [form, source, target, recipe]."""

import json
import logging
import sys

import numpy
import onnx
from onnxruntime import quantization
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from onnxruntime.transformers.float16 import convert_float_to_float16
from onnxruntime.transformers.onnx_model import OnnxModel


class MadeUp(quantization.CalibrationDataReader):
    def __init__(self, source):
        [port] = onnx.load(source).graph.input
        dims = [one.dim_value or 16 for one in port.type.tensor_type.shape.dim]
        random = numpy.random.default_rng(1)
        if port.name == "input_ids":
            self.feeds = iter([{port.name: random.integers(0, 259, dims)} for _ in range(8)])
        else:
            self.feeds = iter([{port.name: random.normal(size=dims).astype("float32")} for _ in range(8)])

    def get_next(self):
        return next(self.feeds, None)


def dynamic(source, target, **recipe):
    quantization.quantize_dynamic(source, target, weight_type=quantization.QuantType.QUInt8, **recipe)


def qdq(source, target, **recipe):
    unsigned = quantization.QuantType.QUInt8
    quantization.quantize_static(
        source, target, MadeUp(source), activation_type=unsigned, weight_type=unsigned, **recipe
    )


def float16(source, target, **recipe):
    model = OnnxModel(convert_float_to_float16(onnx.load(source), keep_io_types=True, **recipe))
    model.topological_sort()
    onnx.save(model.model, target)


def nbits(source, target, **recipe):
    quantizer = MatMulNBitsQuantizer(onnx.load(source), block_size=32, is_symmetric=True, **recipe)
    quantizer.process()
    quantizer.model.save_model_to_file(target)


logging.disable()
for form, source, target, recipe in json.loads(sys.argv[1]):
    # The recipe is the text that `repair` prints, as a user would paste it.
    globals()[form](source, target, **eval(f"dict({recipe})"))
