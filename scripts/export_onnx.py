"""Makes the tests' ONNX models: export_onnx.py REPOSITORY FOLDER [fp32|int8|q4].

fp32 exports the model to model.onnx, with its config and its tokenizer or image processor beside it. The other forms
quantize that file, to model_int8.onnx or model_q4.onnx.
"""

import os
import shutil
import sys
from pathlib import Path
from typing import Any

TOKENS = {0: "batch_size", 1: "sequence_length"}
SENTENCE_FILES = ("modules.json", "sentence_bert_config.json", "1_Pooling/config.json")


def export(repository: str, folder: Path, target: Path) -> None:
    import torch
    import transformers
    from huggingface_hub import hf_hub_download

    config = transformers.AutoConfig.from_pretrained(repository)
    config.save_pretrained(folder)
    architecture = config.architectures[0]
    model = getattr(transformers, architecture).from_pretrained(repository, attn_implementation="eager").eval()
    inputs: dict[str, Any]
    embeds = "For" not in architecture and not model.can_generate()
    output = "last_hidden_state" if embeds else "logits"
    one_row = architecture.endswith(("SequenceClassification", "ImageClassification"))
    outputs = {output: {0: "batch_size"} if one_row else TOKENS}
    if embeds:
        for name in SENTENCE_FILES:
            (folder / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(hf_hub_download(repository, name), folder / name)
    if architecture.endswith("ImageClassification"):
        transformers.AutoImageProcessor.from_pretrained(repository).save_pretrained(folder)
        inputs, axes = {"pixel_values": torch.zeros(2, 3, 224, 224)}, {"pixel_values": {0: "batch_size"}}
    else:
        tokenizer = transformers.AutoTokenizer.from_pretrained(repository)
        tokenizer.save_pretrained(folder)
        inputs = {name: torch.ones(2, 8, dtype=torch.int64) for name in tokenizer.model_input_names}
        # With no padding in the example, the trace would leave the mask out.
        inputs["attention_mask"][0, -1] = 0
        axes = dict.fromkeys(inputs, TOKENS)

    # A decoder gets the inputs and outputs that Optimum gives one.
    layers = config.num_hidden_layers if model.can_generate() else 0
    slots = [f"{layer}.{part}" for layer in range(layers) for part in ("key", "value")]
    if layers:
        model.generation_config.save_pretrained(folder)
        example = model(inputs["input_ids"][:, :3]).past_key_values.layers[0].keys.detach()
        inputs["attention_mask"] = torch.cat([torch.ones(2, 3, dtype=torch.int64), inputs["attention_mask"]], 1)
        inputs["position_ids"] = torch.arange(3, 11).repeat(2, 1)
        axes |= {"attention_mask": {0: "batch_size", 1: "total_sequence_length"}, "position_ids": TOKENS}
        for slot in slots:
            inputs[f"past_key_values.{slot}"] = example.clone()
            axes[f"past_key_values.{slot}"] = {0: "batch_size", 2: "past_sequence_length"}
            outputs[f"present.{slot}"] = {0: "batch_size", 2: "total_sequence_length"}

    class Flat(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, *values: Any) -> Any:
            named = dict(zip(inputs, values))
            if not layers:
                return self.model(**named)[output]
            past = [named.pop(f"past_key_values.{slot}") for slot in slots]
            cache = transformers.DynamicCache(list(zip(past[::2], past[1::2])))
            logits = self.model(**named, past_key_values=cache, use_cache=True).logits
            return logits, *(part for layer in cache.layers for part in (layer.keys, layer.values))

    torch.onnx.export(
        Flat().eval(),
        tuple(inputs.values()),
        target,
        input_names=list(inputs),
        output_names=list(outputs),
        dynamic_axes=axes | outputs,
        opset_version=17,
        dynamo=False,
    )


def to_int8(source: Path, target: Path) -> None:
    from onnxruntime.quantization import QuantType, quantize_dynamic

    quantize_dynamic(source, target, weight_type=QuantType.QInt8)


def to_q4(source: Path, target: Path) -> None:
    import onnx
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
    from onnxruntime.quantization.onnx_model import ONNXModel

    # The quantizer passes over Gemm, which is all that GPT-2's layers have.
    model = ONNXModel(onnx.load(source))
    model.replace_gemm_with_matmul()
    quantizer = MatMulNBitsQuantizer(model.model, block_size=32, is_symmetric=True)
    quantizer.process()
    quantizer.model.save_model_to_file(str(target))


def main(repository: str, folder: Path, form: str = "fp32") -> None:
    folder.mkdir(parents=True, exist_ok=True)
    # The file appears only when it is whole, so that its presence can stand for a finished export.
    partial = folder / f"{os.getpid()}.partial.onnx"
    if form == "fp32":
        export(repository, folder, partial)
    else:
        {"int8": to_int8, "q4": to_q4}[form](folder / "model.onnx", partial)
    partial.replace(folder / ("model.onnx" if form == "fp32" else f"model_{form}.onnx"))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), *sys.argv[3:])
