"""Transcripts of a whole file, from Whisper and from CTC models."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import torch

from model_gates_workers.audio import read_audio


class SpeechModel:
    def __init__(self, model: Any, extractor: Any, tokenizer: Any) -> None:
        self._model, self._extractor, self._tokenizer = model, extractor, tokenizer

    def _feeds(self, samples: Any, **options: Any) -> Any:
        feeds = self._extractor(samples, sampling_rate=self._extractor.sampling_rate, return_tensors="pt", **options)
        return feeds.to(device=self._model.device, dtype=self._model.dtype)


class Ctc(SpeechModel):
    def transcribe(self, path: str) -> Any:
        logits = self._model(**self._feeds(read_audio(path, self._extractor.sampling_rate))).logits
        return self._tokenizer.decode(logits[0].argmax(-1).tolist())


class Whisper(SpeechModel):
    def __init__(self, model: Any, extractor: Any, tokenizer: Any, options: Mapping[str, Any]) -> None:
        super().__init__(model, extractor, tokenizer)
        self._generate = options.get("generateOptions", {})
        # Where no file gives a length, Transformers would stop after 20 tokens.
        model.generation_config.max_length = model.generation_config.max_length or model.config.max_target_positions

    def transcribe(self, path: str) -> Any:
        samples = read_audio(path, self._extractor.sampling_rate)
        # Left alone, the extractor keeps the first 30 seconds. Whisper moves on from each window by its timestamps.
        is_long = len(samples) > self._extractor.n_samples
        whole = {"truncation": False, "padding": "longest"} if is_long else {}
        feeds = self._feeds(samples, return_attention_mask=True, **whole)
        # A config that samples then gives the same text each time.
        torch.manual_seed(0)
        output = self._model.generate(**feeds, **{**({"return_timestamps": True} if is_long else {}), **self._generate})
        tokens = output["sequences"] if isinstance(output, Mapping) else output
        return self._tokenizer.decode(tokens[0], skip_special_tokens=True).strip()
