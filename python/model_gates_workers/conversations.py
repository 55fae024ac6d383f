"""A conversation as the model's users run it: through `apply_chat_template` and `generate`."""

from __future__ import annotations

import inspect
import json
from collections.abc import Callable, Mapping
from typing import Any

import torch

from model_gates import GateInputError
from model_gates_workers.prompts import Prompts

_TEMPLATE_ARGUMENTS = {"tools", "documents", "add_generation_prompt"}
# Settings of generation_config.json, each with the value at which it does nothing. These rule out a greedy reply.
_SEARCHES = {"num_beams": 1, "penalty_alpha": 0, "dola_layers": None, "force_words_ids": None, "max_time": None}


def generation(model: Any) -> Any:
    """The model's generation_config.json, as plain JSON."""
    return json.loads(model.generation_config.to_json_string())


def _searches(model: Any) -> list[str]:
    values = {name: getattr(model.generation_config, name, None) for name in _SEARCHES}
    return [f"{name} to {value}" for name, value in values.items() if value not in (None, _SEARCHES[name])]


def end_tokens(model: Any) -> list[int]:
    """Where `generate` stops. It does not ask the tokenizer."""
    return _listed(model.generation_config.eos_token_id)


def special_tokens(model: Any, tokenizer: Any) -> dict[str, object]:
    """The tokenizer's, or else the model's own. Its config is not asked, since that fills in its class's defaults."""

    def stated(name: str) -> int | None:
        return next(iter(_listed(getattr(tokenizer, name)) or _listed(getattr(model.generation_config, name))), None)

    first, own = (tokenizer("a", add_special_tokens=adds)["input_ids"][:1] for adds in (True, False))
    adds_bos = first != own
    bos, eos = first[0] if adds_bos else stated("bos_token_id"), stated("eos_token_id")
    return {"bos": bos, "adds_bos": adds_bos, "eos": eos, "ends": None if eos is None else end_tokens(model)}


def _listed(ids: int | list[int] | None) -> list[int]:
    return [one for one in (ids if isinstance(ids, list) else [ids]) if one is not None and one >= 0]


def render(prompts: Prompts, variables: Mapping[str, Any]) -> str:
    """`variables` are the template's: `messages`, `tools` and the request's `chat_template_kwargs`."""
    arguments = {"add_generation_prompt": True, **variables}
    messages = arguments.pop("messages")
    # Such a name would be taken for an argument, and never reach the template.
    taken = set(inspect.signature(prompts.tokenizer.apply_chat_template).parameters) - _TEMPLATE_ARGUMENTS
    if clashes := sorted(taken & set(arguments)):
        raise GateInputError(f"python.transformers cannot honour the request's chat_template_kwargs.{clashes[0]}")
    if prompts.processor:
        messages = [{**one, "content": [{"type": "text", "text": one["content"]}]} for one in messages]
    try:
        text: str = (prompts.processor or prompts.tokenizer).apply_chat_template(messages, tokenize=False, **arguments)
    except Exception as error:
        raise GateInputError(f"the chat template does not render ({error})") from None
    return text


def write(
    model: Any, tokenizer: Any, fed: list[int], is_done: Callable[[list[int]], bool], **settings: Any
) -> list[int]:
    """The tokens that `generate` adds without sampling, under all else that generation_config.json asks for."""
    if searches := _searches(model):
        raise GateInputError(
            f"generation_config.json sets {searches[0]}, and chat decodes greedily. "
            "To run the model as it asks, write a python({ script })."
        )

    def refuse_nan(ids: Any, logits: Any) -> Any:
        if logits.isnan().any():
            raise ArithmeticError(f"the logits hold NaN after {ids.shape[1]:,} tokens")
        return logits

    def stops(ids: Any, _logits: Any, **_: Any) -> Any:
        return torch.tensor([is_done(ids[0, len(fed) :].tolist())], device=ids.device)

    if "repetition_penalty" in settings:
        # JSON makes 2 of 2.0, and Transformers takes only a float.
        settings["repetition_penalty"] = float(settings["repetition_penalty"])
    ids = torch.tensor([fed], device=model.device)
    whole = model.generate(
        input_ids=ids,
        attention_mask=torch.ones_like(ids),
        do_sample=False,
        num_return_sequences=1,
        return_dict_in_generate=False,
        logits_processor=[refuse_nan],
        stopping_criteria=[stops],
        tokenizer=tokenizer,
        **settings,
    )
    written: list[int] = whole[0, len(fed) :].tolist()
    return written
