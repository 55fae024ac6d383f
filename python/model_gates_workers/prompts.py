"""One user message as tokens, through the model's chat template."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from model_gates import GateInputError
from model_gates_workers.image_models import decode_image

_MARKER = "vitest-model-gates:message"


class Pictures(NamedTuple):
    """A prompt's start, up to the end of its images."""

    images: int
    tokens: list[int]
    feeds: Any


class Prompts:
    def __init__(self, tokenizer: Any, processor: Any = None) -> None:
        self.tokenizer, self.processor = tokenizer, processor
        self._control = [str(token) for token in tokenizer.added_tokens_decoder.values() if token.special]
        bos = tokenizer.bos_token_id
        self._start = [bos] if tokenizer("a")["input_ids"][0] == bos else []

    def tokenize(self, text: str, control: bool = False) -> list[int]:
        """Without `control`, text that spells a control token stays text."""
        encoding = self.tokenizer(text, add_special_tokens=False, split_special_tokens=not control, verbose=False)
        return list(encoding["input_ids"])

    def pictures(self, images: Sequence[bytes]) -> Pictures | None:
        if not images:
            return None
        if self.processor is None:
            raise GateInputError("this model takes no images")
        decoded = [decode_image(image) for image in images]
        head = self._render(_MARKER, len(images)).split(_MARKER)[0]
        lacks_start = bool(self._start) and not head.startswith(self.tokenizer.bos_token)
        feeds = self.processor(text=[head], images=[decoded], add_special_tokens=lacks_start, return_tensors="pt")
        feeds.pop("attention_mask", None)
        tokens = feeds.pop("input_ids")[0].tolist()
        return Pictures(len(images), tokens, feeds)

    def encode(self, message: str, pictures: Pictures | None = None, answer: str = "", ended: bool = True) -> list[int]:
        """The prompt, with the forced start of the answer. Unless `ended`, it stops where the message does."""
        images = pictures.images if pictures else 0
        head, *tails = self._render(_MARKER, images).split(_MARKER)
        text = self._render(message, images)
        if len(tails) != 1 or not text.startswith(head) or not text.endswith(tails[0]):
            raise GateInputError("the chat template does not put the message in one fixed place")
        body = text[len(head) : len(text) - len(tails[0])]
        parts = [("" if pictures else head, True), (body, False), (tails[0] if ended else "", True), (answer, False)]

        # One string gives the tokens that any other runtime would, but a user's text must never become a control token.
        if not any(token in body or token in answer for token in self._control):
            parts = [("".join(part for part, _ in parts), True)]
        tokens = [token for part, control in parts for token in self.tokenize(part, control)]
        if pictures:
            return pictures.tokens + tokens
        return tokens if tokens[: len(self._start)] == self._start else self._start + tokens

    def reply_tokens(self, reply: str) -> list[int]:
        """The tokens that begin a reply, with and without a space in front."""
        firsts = {token for text in (reply, f" {reply}") for token in self.tokenize(text)[:1]}
        found = [
            token for token in firsts if (text := self.tokenizer.decode([token]).strip()) and reply.startswith(text)
        ]
        if not found:
            raise GateInputError(f'the model has no token that begins "{reply}"')
        return found

    def _render(self, message: str, images: int) -> str:
        owner = self.processor or self.tokenizer
        if not owner.chat_template:
            return message
        content = [{"type": "image"}] * images + [{"type": "text", "text": message}] if self.processor else message
        # An answer is read from the first token of the reply, so the model must not think first.
        text: str = owner.apply_chat_template(
            [{"role": "user", "content": content}], tokenize=False, add_generation_prompt=True, enable_thinking=False
        )
        return text
