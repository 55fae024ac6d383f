"""ZipNN on each tensor of a BF16 safetensors file, on one thread. planes.bench.ts runs it and reads its JSON."""

import json
import sys
from pathlib import Path
from time import perf_counter

from zipnn import ZipNN


def one_pass(tensors: list[bytes]) -> tuple[int, float, float]:
    codec = ZipNN(bytearray_dtype="bfloat16", threads=1)
    packed, in_seconds, out_seconds = 0, 0.0, 0.0
    for tensor in tensors:
        # ZipNN rearranges the bits of its input in place.
        copy = bytearray(tensor)
        start = perf_counter()
        frame = codec.compress(copy)
        middle = perf_counter()
        output = codec.decompress(frame)
        out_seconds += perf_counter() - middle
        in_seconds += middle - start
        if bytes(output) != tensor:
            sys.exit("ZipNN damaged a tensor")
        packed += len(frame)
    return packed, in_seconds, out_seconds


def main() -> None:
    file = Path(sys.argv[1]).read_bytes()
    start = 8 + int.from_bytes(file[:8], "little")
    ranges = [entry["data_offsets"] for name, entry in json.loads(file[8:start]).items() if name != "__metadata__"]
    tensors = [file[start + first : start + last] for first, last in ranges]
    packed, ins, outs = zip(*(one_pass(tensors) for _ in range(int(sys.argv[2]))), strict=True)
    figures = {"bytes": sum(map(len, tensors)), "packed": packed[0], "inSeconds": min(ins), "outSeconds": min(outs)}
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
