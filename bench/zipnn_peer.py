"""ZipNN on each tensor of a BF16 safetensors file, on one thread. planes.bench.ts runs it and reads its JSON.

It makes one pass for each line of its input, so that the two codecs can take turns.
"""

import json
import sys
from pathlib import Path
from time import process_time

from zipnn import ZipNN


def one_pass(tensors: list[bytes]) -> dict[str, float]:
    codec = ZipNN(bytearray_dtype="bfloat16", threads=1)
    # ZipNN rearranges the bits of its input in place.
    copies = [bytearray(tensor) for tensor in tensors]
    start = process_time()
    frames = [codec.compress(copy) for copy in copies]
    in_seconds = process_time() - start

    start = process_time()
    for frame in frames:
        codec.decompress(frame)
    middle = process_time()
    outputs = [codec.decompress(frame) for frame in frames]
    end = process_time()
    if any(bytes(output) != tensor for output, tensor in zip(outputs, tensors, strict=True)):
        sys.exit("ZipNN damaged a tensor")
    sizes = {"bytes": sum(map(len, tensors)), "packed": sum(map(len, frames))}
    return {**sizes, "in": in_seconds, "dropped": middle - start, "kept": end - middle}


def main() -> None:
    file = Path(sys.argv[1]).read_bytes()
    start = 8 + int.from_bytes(file[:8], "little")
    ranges = [entry["data_offsets"] for name, entry in json.loads(file[8:start]).items() if name != "__metadata__"]
    tensors = [file[start + first : start + last] for first, last in ranges]
    for _ in sys.stdin:
        print(json.dumps(one_pass(tensors)), flush=True)


if __name__ == "__main__":
    main()
