"""Embeddings and class logits."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import torch

from model_gates import DoesNotFitError


class Encoder:
    device: dict[str, str]

    def __init__(self, model: Any, tokenizer: Any, task: str, options: Mapping[str, Any]) -> None:
        self._model, self._tokenizer, self._task = model, tokenizer, task
        self._pooling = options.get("pooling", "mean")
        # RoBERTa has two positions more than it can use, which only its tokenizer knows.
        limit = min(getattr(model.config, "max_position_embeddings", 512), tokenizer.model_max_length)
        self.context_size: int = min(options.get("contextSize", limit), limit)

    def describe(self) -> dict[str, object]:
        return {"task": self._task, "id2label": self._model.config.id2label}

    def tokenize(self, text: str) -> Any:
        return self._tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]

    def class_logits(self, texts: list[str], pairs: list[str] | None) -> Any:
        return self._model(**self._feeds(texts, pairs)).logits.float().tolist()

    def embed(self, texts: list[str]) -> Any:
        feeds = self._feeds(texts)
        vectors = self._model(**feeds).last_hidden_state.float()
        pooled = vectors[:, 0] if self._pooling == "cls" else (vectors * feeds["attention_mask"][..., None]).sum(1)
        return torch.nn.functional.normalize(pooled, dim=-1)

    def _feeds(self, texts: list[str], pairs: list[str] | None = None) -> Any:
        feeds = self._tokenizer(
            texts, pairs, padding=len(texts) > 1, padding_side="right", return_tensors="pt", verbose=False
        )
        length = feeds["input_ids"].shape[1]
        if length > self.context_size:
            raise DoesNotFitError(f"the input has {length:,} tokens, and {self.context_size:,} fit")
        return feeds.to(self._model.device)
