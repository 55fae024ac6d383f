"""The files beside a model's weights, in a folder or on the hub."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from transformers.utils import cached_file

from model_gates import GateInputError

_HUB_OPTIONS = ("revision", "token", "cache_dir", "local_files_only")


class ModelFiles:
    def __init__(self, name: str, options: dict[str, Any]) -> None:
        self.name = name
        self._hub = {key: options[key] for key in _HUB_OPTIONS if options.get(key) is not None}
        self._source = {**self._hub, **{key: options[key] for key in ("trust_remote_code",) if key in options}}

    def load(self, auto_class: Any, **options: Any) -> Any:
        """A config, a tokenizer or a processor."""
        try:
            return auto_class.from_pretrained(self.name, **{**self._source, **options})
        except (OSError, ValueError, ImportError) as error:
            raise GateInputError(f"cannot load {self.name}: {error}") from None

    def path(self, file: str) -> str | None:
        found: str | None = cached_file(self.name, file, _raise_exceptions_for_missing_entries=False, **self._hub)
        return found

    def json(self, file: str) -> Any:
        """`None` when there is no such file."""
        path = self.path(file)
        try:
            return path and json.loads(Path(path).read_text("utf-8"))
        except ValueError as error:
            raise self.refusal(file, f"is not JSON ({error})") from None

    def refusal(self, file: str, fault: str) -> GateInputError:
        return GateInputError(
            f"{file} of {self.name} {fault}. To run the model as it asks, write a python({{ script }})."
        )
