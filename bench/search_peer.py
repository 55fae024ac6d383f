"""numpy's side of search.bench.ts: the same three searches on raw float32 files, timed on one core. It prints JSON."""

import json
import sys
import time

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]

# Queries at a time. One product of all of them is no faster, and takes 400 MB.
CHUNK = 250


def top(queries: Vectors, documents: Vectors, k: int) -> NDArray[np.intp]:
    chunks = (queries[at : at + CHUNK] @ documents.T for at in range(0, len(queries), CHUNK))
    return np.concatenate([np.argpartition(scores, -k, axis=1)[:, -k:] for scores in chunks])


def overlaps(vectors: list[Vectors], k: int) -> list[float]:
    units = (one / np.linalg.norm(one, axis=1, keepdims=True) for one in vectors)
    old_documents, old_queries, documents, queries = units
    truth = top(old_queries, old_documents, k)
    found = (top(queries, index, k) for index in (documents, old_documents))
    return [float((one[:, :, None] == truth[:, None, :]).any(axis=1).mean()) for one in found]


def main() -> None:
    width, k, rounds = map(int, sys.argv[1:4])
    vectors = [np.fromfile(path, np.float32).reshape(-1, width) for path in sys.argv[4:]]
    seconds = []
    for _ in range(rounds):
        start = time.process_time()
        found = overlaps(vectors, k)
        seconds.append(time.process_time() - start)
    print(json.dumps({"seconds": min(seconds), "overlaps": found, "version": np.__version__}))


if __name__ == "__main__":
    main()
