"""Class logits, word logits and embeddings."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import torch

from model_gates_workers.sentence_files import POOLINGS, SentenceFiles
from model_gates_workers.text_reader import TextReader, Texts


class TextModel:
    def __init__(self, model: Any, reader: TextReader) -> None:
        self._model, self._reader = model, reader
        self.context_size = reader.context_size

    def tokenize(self, text: str) -> Any:
        return self._reader.tokenize(text)

    def fed_tokens(self, texts: Texts, role: str | None) -> dict[str, object]:
        return self._reader.fed_tokens(texts)


class Classifier(TextModel):
    def class_logits(self, texts: Texts) -> Any:
        return self._model(**self._reader.feeds(texts)).logits.float().tolist()


class Tagger(TextModel):
    def __init__(self, model: Any, reader: TextReader) -> None:
        super().__init__(model, reader)
        reader.fast_tokenizer("finding each word's place")

    def word_logits(self, text: str) -> list[dict[str, Any]]:
        """Each word's bounds in code points, and the logits of its first token."""
        feeds = self._reader.feeds([[text]], return_offsets_mapping=True)
        offsets = feeds.pop("offset_mapping")[0].tolist()
        rows = self._model(**feeds).logits[0].float().tolist()
        words: dict[int, dict[str, Any]] = {}
        for word, (start, end), row in zip(feeds.word_ids(), offsets, rows):
            if word is not None:
                words.setdefault(word, {"start": start, "outputs": row})["end"] = end
        # Some tokenizers count the space before a word as part of it, and make words of further spaces.
        for one in words.values():
            one["start"] = one["end"] - len(text[one["start"] : one["end"]].lstrip())
        return [one for one in words.values() if one["start"] < one["end"]]


class Embedder(TextModel):
    def __init__(self, model: Any, tokenizer: Any, options: Mapping[str, Any], files: SentenceFiles) -> None:
        super().__init__(model, TextReader(model, tokenizer, options, files.length, files.cuts))
        self._files = files
        self._pooling = [options["pooling"]] if "pooling" in options else files.pooling
        given = options.get("prompts", {})
        self._prompts = {**files.prompts, **given, **({None: given["document"]} if "document" in given else {})}
        self.has_role_prompts = any(one and one != self._prompts.get(None) for one in self._prompts.values())
        if files.lower_case:
            from tokenizers import normalizers

            inner = self._reader.fast_tokenizer("do_lower_case")
            inner.normalizer = normalizers.Sequence([normalizers.Lowercase(), *filter(None, [inner.normalizer])])

    def fed_tokens(self, texts: Texts, role: str | None) -> dict[str, object]:
        return self._reader.fed_tokens([[self._prompts.get(role, "") + text] for (text,) in texts])

    def embed(self, texts: list[str], role: str | None = None) -> Any:
        prompt = self._prompts.get(role, "")
        feeds = self._reader.feeds([[prompt + text] for text in texts])
        states = self._model(**feeds).last_hidden_state.float().cpu()
        first = self._prompt_length(prompt) if prompt and not self._files.pools_prompt else 0
        rows = [
            torch.cat([POOLINGS[mode](row[first:length], first) for mode in self._pooling])
            for row, length in zip(states, feeds["attention_mask"].sum(1).tolist())
        ]
        vectors = torch.stack(rows)
        for step in self._files.steps:
            vectors = step(vectors)
        return vectors

    def _prompt_length(self, prompt: str) -> int:
        tokens = self._reader.tokenize(prompt, special=True)
        return len(tokens) - (tokens[-1] in self._reader.tokenizer.all_special_ids)
