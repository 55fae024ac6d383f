"""Texts as an encoder is fed them: whole, cut as production cuts them, or refused."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from model_gates import DoesNotFitError, GateInputError

Texts = list[list[str]]
"""A text, or a pair of them, for each row of a batch."""


class TextReader:
    def __init__(
        self, model: Any, tokenizer: Any, options: Mapping[str, Any], length: int | None = None, cuts: bool = False
    ) -> None:
        """`length` and `cuts` are what the model's own files ask for."""
        self.tokenizer, self._model = tokenizer, model
        # RoBERTa has two positions more than it can use, which only its tokenizer knows.
        positions = getattr(model.config, "max_position_embeddings", length or 512)
        own = min(positions, length or tokenizer.model_max_length)
        # A length that the files cut at is a choice, which the user may raise.
        self.context_size: int = min(options.get("contextSize", own), positions if cuts else own)
        self._cuts: bool = options.get("truncate", cuts and "contextSize" not in options)

    def fast_tokenizer(self, purpose: str) -> Any:
        if not self.tokenizer.is_fast:
            raise GateInputError(
                f"{purpose} needs a tokenizer of the tokenizers library. Give the model a tokenizer.json."
            )
        return self.tokenizer.backend_tokenizer

    def tokenize(self, text: str, special: bool = False) -> Any:
        return self.tokenizer(_well_formed(text), add_special_tokens=special, verbose=False)["input_ids"]

    def feeds(self, texts: Texts, **extra: Any) -> Any:
        feeds = self._encode(
            texts, self._cuts, padding=len(texts) > 1, padding_side="right", return_tensors="pt", **extra
        )
        length = feeds["input_ids"].shape[1]
        if length > self.context_size:
            raise DoesNotFitError(f"the input has {length:,} tokens, and {self.context_size:,} fit")
        return feeds.to(self._model.device)

    def fed_tokens(self, texts: Texts) -> dict[str, object]:
        sequences = self._encode(texts, False)["input_ids"]
        cut = self._cuts and max(map(len, sequences)) > self.context_size
        if cut:
            sequences = self._encode(texts, True)["input_ids"]
        return {"sequences": sequences, "cut": cut, "vocabulary": len(self.tokenizer)}

    def _encode(self, texts: Texts, cut: bool, **extra: Any) -> Any:
        columns = [[_well_formed(text) for text in column] for column in zip(*texts)]
        limit = {"truncation": True, "max_length": self.context_size} if cut else {}
        return self.tokenizer(*columns, verbose=False, **limit, **extra)


def _well_formed(text: str) -> str:
    """Half of a surrogate pair becomes U+FFFD, as on any wire. The tokenizer would refuse it."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
