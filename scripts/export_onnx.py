"""Exports a Transformers classifier to ONNX for the tests: export_onnx.py REPOSITORY FOLDER."""

import sys
from pathlib import Path

import torch
import transformers


def main(repository: str, folder: Path) -> None:
    config = transformers.AutoConfig.from_pretrained(repository)
    config.save_pretrained(folder)
    free = torch.export.Dim.DYNAMIC
    if config.architectures[0].endswith("ForImageClassification"):
        model = transformers.AutoModelForImageClassification.from_pretrained(repository)
        inputs, axes = {"pixel_values": torch.zeros(2, 3, 224, 224)}, {0: free}
    else:
        model = transformers.AutoModelForSequenceClassification.from_pretrained(repository, attn_implementation="eager")
        transformers.AutoTokenizer.from_pretrained(repository).save_pretrained(folder)
        inputs = {name: torch.ones(2, 8, dtype=torch.int64) for name in ("input_ids", "attention_mask")}
        axes = {0: free, 1: free}
    torch.onnx.export(
        model.eval(),
        (),
        folder / "model.onnx",
        kwargs=inputs,
        output_names=["logits"],
        dynamic_shapes=dict.fromkeys(inputs, axes),
        external_data=False,
        optimize=False,
    )


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
