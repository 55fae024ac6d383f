from __future__ import annotations

import sys
from importlib.util import find_spec

from model_gates import GateInputError

_PIP_NAMES = {"PIL": "pillow"}


def require(*modules: str) -> None:
    """Names what to install, and into which interpreter, before an import fails halfway."""
    missing = [_PIP_NAMES.get(name, name) for name in modules if find_spec(name) is None]
    if missing:
        raise GateInputError(
            f"it needs {', '.join(missing)}. Run {sys.executable} -m pip install {' '.join(missing)}, "
            "or name another interpreter in the python option or in MODEL_GATES_PYTHON."
        )
