"""Writes the tensor files beside it. Needs numpy, onnx, ml_dtypes and safetensors."""

from pathlib import Path

import ml_dtypes
import numpy as np
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import save_file

HERE = Path(__file__).parent
CUBE = np.arange(24).reshape(2, 3, 4)
HALVES = [1.5, -0.25, float("inf")]

layouts = {
    f"{order} {code}": np.asarray(CUBE, dtype=code, order=order)
    for order in "CF"
    for code in ["<f2", ">f2", ">f4", "<f8", ">f8", "i1", ">i2", "<u4", ">i8", "<u8"]
}
np.savez_compressed(HERE / "layouts.npz", **layouts)
np.savez(HERE / "edges.npz", flags=[True, False], ids=[2**62 + 1, -1], none=np.zeros((0, 3), "f4"), one=np.float32(2))
np.save(HERE / "pickled.npy", np.array([{}], dtype=object))
np.save(HERE / "complex.npy", np.array([1j]))
with open(HERE / "version-2.npy", "wb") as file:
    np.lib.format.write_array(file, np.array(HALVES, "f4"), version=(2, 0))

save_file(
    {"bf16": np.array(HALVES, ml_dtypes.bfloat16), "f16": np.array(HALVES, "f2"), "i64": np.array([[-1], [2**62 + 1]])},
    HERE / "mixed.safetensors",
)

protos = {
    "raw": numpy_helper.from_array(CUBE.astype("f4"), "logits"),
    "float": helper.make_tensor("", TensorProto.FLOAT, [3], HALVES),
    "float16": helper.make_tensor("", TensorProto.FLOAT16, [3], HALVES),
    "bfloat16": helper.make_tensor("", TensorProto.BFLOAT16, [3], HALVES),
    "double": helper.make_tensor("", TensorProto.DOUBLE, [3], HALVES),
    "int8": helper.make_tensor("", TensorProto.INT8, [2], [-128, 127]),
    "int64": helper.make_tensor("", TensorProto.INT64, [2], [-1, 2**62 + 1]),
    "uint32": helper.make_tensor("", TensorProto.UINT32, [1], [2**32 - 1]),
    "string": helper.make_tensor("", TensorProto.STRING, [1], [b"a"]),
}
for name, proto in protos.items():
    (HERE / f"{name}.pb").write_bytes(proto.SerializeToString())
