"""Writes a file for readers.ts with the library that its users would: the path, a shape, and a size."""

import json
import sys
from pathlib import Path

import numpy as np


def main() -> None:
    path, shape, size = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
    count, length = (size, 16) if shape == "tensors" else (1, size)
    normal = np.random.default_rng(0).standard_normal
    tensors = {f"layer.{at}": normal(length, np.float32) for at in range(count)}
    if path.suffix == ".npy":
        np.save(path, np.asfortranarray(tensors["layer.0"].reshape(-1, 100)))
    elif path.suffix == ".npz":
        np.savez_compressed(path, **tensors)
    elif path.suffix == ".json":
        path.write_text(json.dumps({name: values.tolist() for name, values in tensors.items()}))
    elif path.suffix == ".safetensors":
        from safetensors.numpy import save_file

        save_file(tensors, path)
    elif path.suffix == ".pb":
        import onnx

        proto = onnx.helper.make_tensor("x", onnx.TensorProto.FLOAT, [size], tensors["layer.0"].tolist())
        path.write_bytes(proto.SerializeToString())
    elif path.suffix == ".parquet":
        import pyarrow as pa
        import pyarrow.parquet as pq

        texts = [f"Review {at}: it came on time, and it works." for at in range(size)]
        pq.write_table(pa.table({"text": texts, "label": ["yes"] * size}), path)


if __name__ == "__main__":
    main()
