"""Makes the models that export_onnx.py cannot, laid out for Transformers.js: export_pipeline.py REPOSITORY FOLDER.

It takes a detector, a CTC speech model, or Whisper.
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers

Axes = dict[str, dict[int, str]]


def export(model: Any, run: Callable[..., Any], inputs: dict[str, Any], axes: Axes, target: Path) -> None:
    """`axes` names every output, in order."""

    class Flat(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, *values: Any) -> Any:
            return run(*values)

    torch.onnx.export(
        Flat().eval(),
        tuple(inputs.values()),
        target,
        input_names=list(inputs),
        output_names=[name for name in axes if name not in inputs],
        dynamic_axes=axes,
        opset_version=17,
        dynamo=False,
    )


def detector(model: Any, graphs: Path) -> None:
    def run(pixels: Any) -> Any:
        found = model(pixels)
        return found.logits, found.pred_boxes

    axes: Axes = {"pixel_values": {2: "height", 3: "width"}, "logits": {}, "pred_boxes": {}}
    export(model, run, {"pixel_values": torch.zeros(1, 3, 96, 128)}, axes, graphs / "model.onnx")


def ctc(model: Any, graphs: Path) -> None:
    axes = {"input_values": {1: "samples"}, "logits": {1: "frames"}}
    export(
        model, lambda sound: model(sound).logits, {"input_values": torch.zeros(1, 8000)}, axes, graphs / "model.onnx"
    )
    # Transformers writes no tokenizer.json for a model that spells by letter, and Transformers.js needs one.
    vocab = json.loads((graphs.parent / "vocab.json").read_text())
    # The pipeline drops special tokens before it joins repeats, so a special <pad> would turn "will" into "wil".
    special = [{"id": vocab[token], "content": token, "special": True} for token in ("<s>", "</s>", "<unk>")]
    tokenizer = {
        "added_tokens": special,
        "normalizer": None,
        "pre_tokenizer": None,
        "post_processor": None,
        "decoder": {"type": "CTC", "pad_token": "<pad>", "word_delimiter_token": "|", "cleanup": True},
        "model": {"vocab": vocab},
    }
    (graphs.parent / "tokenizer.json").write_text(json.dumps(tokenizer))


def whisper(model: Any, graphs: Path) -> None:
    config = model.config
    features = {"input_features": torch.zeros(1, config.num_mel_bins, 2 * config.max_source_positions)}
    encode = model.model.encoder
    export(encode, lambda sound: encode(sound)[0], features, {"last_hidden_state": {}}, graphs / "encoder_model.onnx")

    # Only the decoder's own attention is cached, so that one graph with no branch serves every step.
    def decode(ids: Any, heard: Any, *past: Any) -> Any:
        own = transformers.DynamicCache(list(zip(past[::2], past[1::2])))
        cache = transformers.EncoderDecoderCache(own, transformers.DynamicCache())
        places = torch.arange(past[0].shape[2] + ids.shape[1])
        new = places[past[0].shape[2] :]
        mask = (places[None] > new[:, None]).float()[None, None] * -1e9
        states = model.model.decoder(ids, mask, heard, past_key_values=cache, position_ids=new[None], use_cache=True)[0]
        return model.proj_out(states), *(part for layer in own.layers for part in (layer.keys, layer.values))

    heads = config.decoder_attention_heads
    slots = [f"{layer}.decoder.{part}" for layer in range(config.decoder_layers) for part in ("key", "value")]
    inputs = {
        "input_ids": torch.ones(1, 4, dtype=torch.int64),
        "encoder_hidden_states": torch.zeros(1, config.max_source_positions, config.d_model),
        **{f"past_key_values.{slot}": torch.zeros(1, heads, 3, config.d_model // heads) for slot in slots},
    }
    axes = {
        "input_ids": {1: "decoder_sequence_length"},
        **{f"past_key_values.{slot}": {2: "past_decoder_sequence_length"} for slot in slots},
        "logits": {1: "decoder_sequence_length"},
        **{f"present.{slot}": {2: "total_sequence_length"} for slot in slots},
    }
    export(model, decode, inputs, axes, graphs / "decoder_model_merged.onnx")
    model.generation_config.save_pretrained(graphs.parent)


def main(repository: str, folder: Path) -> None:
    config = transformers.AutoConfig.from_pretrained(repository)
    architecture = config.architectures[0]
    model = getattr(transformers, architecture).from_pretrained(repository, attn_implementation="eager").eval()
    graphs = folder / "onnx"
    graphs.mkdir(parents=True, exist_ok=True)
    if architecture.endswith("ObjectDetection"):
        transformers.AutoImageProcessor.from_pretrained(repository).save_pretrained(folder)
        detector(model, graphs)
    else:
        transformers.AutoFeatureExtractor.from_pretrained(repository).save_pretrained(folder)
        transformers.AutoTokenizer.from_pretrained(repository).save_pretrained(folder)
        (ctc if architecture.endswith("CTC") else whisper)(model, graphs)
    # Written last, so that its presence can stand for a finished export.
    config.save_pretrained(folder)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
