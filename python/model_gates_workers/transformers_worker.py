"""The script that `python.transformers` starts."""

from __future__ import annotations

from model_gates import Context, serve
from model_gates_workers.packages import require


def load(context: Context) -> object:
    require("torch", "transformers")
    from model_gates_workers.loading import load_backend

    return load_backend(context)


if __name__ == "__main__":
    serve(load)
