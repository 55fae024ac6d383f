"""The KV cache of the last warm request, which `generate` goes on from."""

from __future__ import annotations

from typing import Any

from transformers import DynamicCache

_ATTENTION = {"full_attention", "sliding_attention", "chunked_attention"}


def can_reuse(model: Any) -> bool:
    """A recurrent state cannot be cut back, and `generate` takes no cache where the model's files choose their own."""
    config, generation = model.config.get_text_config(), model.generation_config
    recurs = getattr(model, "_is_stateful", False) or not set(getattr(config, "layer_types", None) or []) <= _ATTENTION
    is_usual = getattr(model, "_supports_default_dynamic_cache", lambda: True)()
    return is_usual and not recurs and generation.cache_implementation is None and generation.use_cache is not False


class PrefixCache:
    def __init__(self) -> None:
        self._held: tuple[list[int], Any] | None = None

    def take(self, fed: list[int]) -> Any:
        """Cut to what it shares with `fed`, whose last token must be read anew. A reply that fails leaves nothing."""
        (tokens, cache), self._held = self._held or ([], None), None
        shared = 0
        while shared < min(len(tokens), len(fed) - 1) and tokens[shared] == fed[shared]:
            shared += 1
        if cache is None or shared == 0:
            return DynamicCache()
        if shared < len(tokens):
            cache.crop(shared - len(tokens))
        return cache

    def keep(self, tokens: list[int], cache: Any) -> None:
        self._held = (tokens[: cache.get_seq_length()], cache)
