"""Forced scoring, greedy generation, conversations, and questions on a forked KV cache."""

from __future__ import annotations

import copy
import inspect
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import torch

from model_gates import DoesNotFitError, GateInputError
from model_gates_workers import conversations
from model_gates_workers.prefix_cache import PrefixCache, can_reuse
from model_gates_workers.prompts import Pictures, Prompts

# Bounds on what one forward pass holds: its activations, and its logits when every position's are kept.
_PREFILL_TOKENS = 2048
_SCORED_TOKENS = 256


class LanguageModel:
    def __init__(self, model: Any, prompts: Prompts, options: Mapping[str, Any]) -> None:
        self._model, self._prompts = model, prompts
        self._branches: int = options.get("branchBatchSize", 4)
        self._evaluated = 0
        parameters = inspect.signature(model.forward).parameters
        self._cache_name = next((name for name in ("cache", "cache_params") if name in parameters), "past_key_values")
        self._can_keep = "logits_to_keep" in parameters
        self._stops = {prompts.tokenizer.eos_token_id, *conversations.end_tokens(model)}

        self.special_tokens = conversations.special_tokens(model, prompts.tokenizer)
        self.has_template = bool((prompts.processor or prompts.tokenizer).chat_template)
        self.generation = conversations.generation(model)
        self.vision = prompts.processor is not None
        reuses = not self.vision and self._cache_name != "cache_params" and can_reuse(model)
        self._warm = PrefixCache() if reuses else None
        trained = getattr(model.config.get_text_config(), "max_position_embeddings", None)
        self.context_size: int | None = options.get("contextSize", trained)

    def tokenize(self, text: str) -> list[int]:
        return self._prompts.tokenize(text)

    def detokenize(self, tokens: list[int], control: bool = True) -> Any:
        return self._prompts.tokenizer.decode(
            tokens, skip_special_tokens=not control, clean_up_tokenization_spaces=False
        )

    def score_tokens(self, tokens: list[int]) -> Iterator[Any]:
        self._refuse_overflow(len(tokens))
        size = self._model.get_input_embeddings().weight.shape[0]
        if stray := [token for token in tokens if not 0 <= token < size]:
            raise GateInputError(f"there is no token {stray[0]}: ids run from 0 to {size - 1}")
        cache = None
        for start in range(0, len(tokens), _SCORED_TOKENS):
            chunk = tokens[start : start + _SCORED_TOKENS]
            logits, cache = self._forward([chunk], cache, keep=len(chunk))
            yield from logits[0].cpu()

    def generate(self, prompt: str, max_tokens: int, answer_prefix: str) -> dict[str, object]:
        fed = self._prompts.encode(prompt, answer=answer_prefix)
        self._refuse_overflow(len(fed) + max_tokens, f"the prompt, with {max_tokens} for the reply,")
        device = self._model.device
        if device.type == "cuda":
            torch.cuda.empty_cache()
            torch.cuda.reset_peak_memory_stats(device)

        # Not `model.generate`: a model's generation config may add sampling and penalties.
        start = time.perf_counter()
        tokens: list[int] = []
        times: list[float] = []
        logits, cache = self._prefill(fed)
        while True:
            if logits.isnan().any():
                raise ArithmeticError(f"the logits hold NaN after {len(fed) + len(tokens):,} tokens")
            token = int(logits.argmax())
            if token in self._stops:
                break
            tokens.append(token)
            times.append((time.perf_counter() - start) * 1000)
            if len(tokens) >= max_tokens:
                break
            logits, cache = self._forward([[token]], cache)

        text = self._text_after(fed, tokens)
        reply = {"text": text, "prompt_tokens": len(fed), "tokens": tokens, "token_times_ms": times}
        if device.type == "cuda":
            reply["peak_vram_bytes"] = torch.cuda.max_memory_allocated(device)
            reply["peak_reserved_bytes"] = torch.cuda.max_memory_reserved(device)
        return reply

    def render_chat(self, variables: Mapping[str, Any]) -> dict[str, object]:
        text = conversations.render(self._prompts, variables)
        return {"text": text, "tokens": self._prompts.tokenize(text, control=True)}

    def write_reply(
        self, fed: list[int], max_tokens: int, stops: list[str], settings: Mapping[str, Any], warm: bool = False
    ) -> dict[str, object]:
        """`tokens` has the end token. `text` has no control token, as a server's does not."""
        self._refuse_overflow(len(fed) + max_tokens, f"the prompt, with {max_tokens} for the reply,")

        def has_stop(tokens: list[int]) -> bool:
            return any(stop in self._text_after(fed, tokens, control=False) for stop in stops)

        tokenizer = self._prompts.tokenizer
        held = self._warm if warm else None
        cached: int | None = None
        if held:
            cache = held.take(fed)
            settings, cached = {**settings, self._cache_name: cache}, int(cache.get_seq_length())
        tokens = conversations.write(self._model, tokenizer, fed, has_stop, max_new_tokens=max_tokens, **settings)
        if held:
            held.keep(fed + tokens, cache)
        ended = tokens[-1] in conversations.end_tokens(self._model)
        text = self._text_after(fed, tokens[:-1] if ended else tokens, control=False)
        stopped = ended or len(tokens) < max_tokens or has_stop(tokens)
        return {"text": text, "tokens": tokens, "stopped": stopped, "cached": cached}

    def _text_after(self, fed: list[int], tokens: list[int], control: bool = True) -> Any:
        """Decoded after the prompt's end, since some tokenizers drop the space that a text starts with."""
        lead, whole = self.detokenize(fed[-4:], control), self.detokenize(fed[-4:] + tokens, control)
        return whole[len(lead) :] if whole.startswith(lead) else self.detokenize(tokens, control)

    def weigh_replies(
        self, document: str, questions: list[dict[str, Any]], shared: bool, images: Sequence[bytes] = ()
    ) -> dict[str, object]:
        """The probability of each of each question's `replies`, after `document` and the question's `suffix`."""
        pictures = self._prompts.pictures(images)
        wholes = [self._prompts.encode(document + question["suffix"], pictures) for question in questions]
        self._refuse_overflow(max(map(len, wholes)), "the prompt")
        prefix = self._shared_prefix(document, wholes, pictures)

        self._evaluated = 0
        batches = range(0, len(wholes), self._branches)
        if shared:
            _, cache = self._prefill(prefix, pictures)
            suffixes = [whole[len(prefix) :] for whole in wholes]
            rows = [row for at in batches for row in self._branch(cache, suffixes[at : at + self._branches])]
        else:
            rows = [self._prefill(whole, pictures)[0] for whole in wholes]

        weights = []
        for row, question in zip(rows, questions):
            probabilities = row.flatten().cpu().double().softmax(-1)
            weights.append([float(probabilities[self._prompts.reply_tokens(one)].sum()) for one in question["replies"]])
        return {
            "weights": weights,
            "document_tokens": len(prefix),
            "evaluated_tokens": self._evaluated,
            "branch_batches": len(batches) if shared else None,
        }

    def _shared_prefix(self, document: str, wholes: list[list[int]], pictures: Pictures | None) -> list[int]:
        """The document's tokens, less any last ones that merge with a question's first."""
        prefix = self._prompts.encode(document, pictures, ended=False)
        while any(whole[: len(prefix)] != prefix or len(whole) == len(prefix) for whole in wholes):
            prefix.pop()
        return prefix

    def _branch(self, cache: Any, suffixes: list[list[int]]) -> list[Any]:
        fork = copy.deepcopy(cache)
        fork.reorder_cache(torch.zeros(len(suffixes), dtype=torch.long, device=self._model.device))
        # Padding on the right needs no mask, since no position sees a later one.
        shortest, longest = min(map(len, suffixes)), max(map(len, suffixes))
        logits, _ = self._forward(suffixes, fork, keep=longest - shortest + 1)
        return [logits[row, len(suffix) - shortest] for row, suffix in enumerate(suffixes)]

    def _prefill(self, tokens: list[int], pictures: Pictures | None = None) -> tuple[Any, Any]:
        """The last position's logits, and a new cache that holds the tokens."""
        logits, cache, done = None, None, 0
        if pictures:
            feeds = pictures.feeds.to(device=self._model.device, dtype=self._model.dtype)
            (logits, cache), done = self._forward([pictures.tokens], None, **feeds), len(pictures.tokens)
        for start in range(done, len(tokens), _PREFILL_TOKENS):
            logits, cache = self._forward([tokens[start : start + _PREFILL_TOKENS]], cache)
        return logits, cache

    def _forward(self, rows: list[list[int]], cache: Any, keep: int = 1, **feeds: Any) -> tuple[Any, Any]:
        # Qwen's vision models keep the last images' position offsets on the model, not in the cache.
        if cache is None and hasattr(self._model.base_model, "rope_deltas"):
            self._model.base_model.rope_deltas = None
        if self._can_keep:
            feeds["logits_to_keep"] = keep
        longest = max(map(len, rows))
        ids = torch.tensor([row + row[-1:] * (longest - len(row)) for row in rows], device=self._model.device)
        output = self._model(input_ids=ids, use_cache=True, **{self._cache_name: cache}, **feeds)
        self._evaluated += sum(map(len, rows))
        return output.logits[:, -keep:].float(), output[self._cache_name]

    def _refuse_overflow(self, tokens: int, what: str = "the text") -> None:
        if self.context_size is not None and tokens > self.context_size:
            raise DoesNotFitError(f"{what} has {tokens:,} tokens, and {self.context_size:,} fit")
