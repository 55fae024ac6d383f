"""tests/cpu/backends/python/frames.test.ts holds the Node side to the same vectors."""

import io
import json
import math
import struct
from pathlib import Path

import pytest

from model_gates import GREETING, PROTOCOL_VERSION, Tensor, encode_frame, read_frame

VECTORS = json.loads((Path(__file__).parent / "../cpu/backends/python/data/frames-v1.json").read_text("utf-8"))
MESSAGES = {
    "hello": {"protocol": 1},
    "text": ["naïve 東京 🙂", '\0\n"\\', "\ud83d"],
    "numbers": [0, -7, 0.1, 2**53 - 1, True, None, math.nan, math.inf, -math.inf],
    "dollar keys": {"$tensor": 1, "$$": {"$float": "NaN"}, "a$": 2},
    "unaligned tensors": [b"\1\2\3", Tensor.of([1, -2.5], (1, 2)), Tensor.of([-2], (1,), "int64")],
    "half, bool and empty": [
        Tensor.of([1, -2.5], (2,), "float16"),
        Tensor.of([1, 0], (2,), "bool"),
        Tensor.of([], (0, 3), "float64"),
    ],
}


def frame(name):
    header, binary = VECTORS["frames"][name]["header"].encode(), bytes.fromhex(VECTORS["frames"][name]["binary"])
    return struct.pack("<II", len(header), len(binary)) + header + binary


def test_greeting():
    assert (PROTOCOL_VERSION, GREETING.hex()) == (VECTORS["protocol"], VECTORS["greeting"])


@pytest.mark.parametrize("name", VECTORS["frames"])
def test_vector(name):
    assert encode_frame(MESSAGES[name]) == frame(name)
    # By repr, since NaN is not equal to itself.
    assert repr(read_frame(io.BytesIO(frame(name)))) == repr(MESSAGES[name])


def test_cut_frame_is_the_end():
    with pytest.raises(EOFError):
        read_frame(io.BytesIO(frame("unaligned tensors")[:-1]))


def test_integer_that_would_be_rounded_is_refused():
    with pytest.raises(ValueError, match="would round 9007199254740993"):
        encode_frame([2**53 + 1])


def test_numpy_arrays_go_row_major_and_little_endian():
    numpy = pytest.importorskip("numpy")
    array = numpy.arange(6, dtype=">i4").reshape(2, 3).T
    tensor, scalar = read_frame(io.BytesIO(encode_frame([array, numpy.float32(0.5)])))
    assert (tensor.type, tensor.dims, tensor.values(), scalar) == ("int32", (3, 2), [0, 3, 1, 4, 2, 5], 0.5)
    assert (tensor.numpy() == array).all()


def test_torch_bfloat16_with_a_gradient_goes_as_float32():
    torch = pytest.importorskip("torch")
    values = torch.tensor([1.5, -2], dtype=torch.bfloat16, requires_grad=True)
    assert read_frame(io.BytesIO(encode_frame(values))) == Tensor.of([1.5, -2], (2,))
