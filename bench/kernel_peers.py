"""The peers' side of kernels.bench.ts: times one task on two raw float32 files, and prints JSON."""

import json
import sys
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float32]


def best_ms(work: Callable[[], object], count: int = 3) -> float:
    times = []
    for _ in range(count):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return 1000 * min(times)


def passes(check: Callable[[], None]) -> bool:
    try:
        check()
    except AssertionError:
        return False
    return True


def closeness(candidate: Values, reference: Values) -> dict[str, float]:
    import torch

    def with_numpy() -> None:
        np.testing.assert_allclose(candidate, reference, rtol=1.3e-6, atol=1e-5)

    def with_torch() -> None:
        torch.testing.assert_close(torch.from_numpy(candidate), torch.from_numpy(reference))

    return {
        "pass": passes(with_numpy),
        "numpy": best_ms(lambda: passes(with_numpy)),
        "torch": best_ms(lambda: passes(with_torch)),
    }


def logits(candidate: Values, reference: Values, width: int) -> dict[str, float]:
    def measure(dtype: type) -> dict[str, float]:
        # Into buffers made once: numpy is slower when each step allocates its result.
        x, y, p, q = np.empty((4, width), dtype)
        flips, error, kl = 0, 0.0, 0.0
        for ours, theirs in zip(reference.reshape(-1, width), candidate.reshape(-1, width), strict=True):
            our_choice, their_choice = ours.argmax(), theirs.argmax()
            flips += int(our_choice != their_choice)
            p_sum = np.exp(np.subtract(ours, ours[our_choice], out=x, dtype=dtype), out=p).sum()
            q_sum = np.exp(np.subtract(theirs, theirs[their_choice], out=y, dtype=dtype), out=q).sum()
            np.subtract(np.divide(p, p_sum, out=p), np.divide(q, q_sum, out=q), out=q)
            error = max(error, float(np.abs(q, out=q).max()))
            kl += float(p @ np.subtract(x, y, out=x) + np.log(q_sum / p_sum))
        return {"flips": flips, "error": error, "kl": kl * width / reference.size}

    # The figures come from float64, to check the matchers' against. The time comes from float32, which is faster.
    return {**measure(np.float64), "numpy": best_ms(lambda: measure(np.float32))}


if __name__ == "__main__":
    first, second = (np.fromfile(path, np.float32) for path in sys.argv[1:3])
    print(json.dumps(logits(first, second, int(sys.argv[3])) if len(sys.argv) > 3 else closeness(first, second)))
