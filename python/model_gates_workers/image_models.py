"""Class logits and boxes, each through the model's own image processor."""

from __future__ import annotations

import io
from collections.abc import Mapping, Sequence
from typing import Any

from model_gates import GateInputError

# That of Transformers' pipeline.
_THRESHOLD = 0.5


def decode_image(data: bytes) -> Any:
    """Upright, as a viewer shows it."""
    from PIL import Image, ImageOps

    try:
        return ImageOps.exif_transpose(Image.open(io.BytesIO(data))).convert("RGB")
    except OSError as error:
        raise GateInputError(f"cannot decode an image: {error}") from None


class ImageModel:
    def __init__(self, model: Any, processor: Any) -> None:
        self._model, self._processor = model, processor

    def _run(self, image: Any) -> Any:
        feeds = self._processor(images=[image], return_tensors="pt")
        return self._model(**feeds.to(device=self._model.device, dtype=self._model.dtype))


class ImageClassifier(ImageModel):
    vision = True

    def image_logits(self, images: Sequence[bytes]) -> list[Any]:
        return [self._run(decode_image(image)).logits[0].float().tolist() for image in images]


class Detector(ImageModel):
    def __init__(self, model: Any, processor: Any, options: Mapping[str, Any]) -> None:
        super().__init__(model, processor)
        self._threshold = options.get("threshold", _THRESHOLD)
        self._labels = options.get("labels", model.config.id2label)
        if len(self._labels) != model.config.num_labels:
            raise GateInputError(
                f"there are {len(self._labels)} labels for the model's {model.config.num_labels} classes"
            )

    def detect(self, data: bytes) -> list[dict[str, object]]:
        image = decode_image(data)
        outputs = self._run(image)
        # Sixteen bits cannot name every pixel of a large image.
        outputs.logits, outputs.pred_boxes = outputs.logits.float(), outputs.pred_boxes.float()
        (found,) = self._processor.post_process_object_detection(
            outputs, threshold=self._threshold, target_sizes=[(image.height, image.width)]
        )
        return [
            {"label": self._labels[label], "score": score, "box": dict(zip(("xmin", "ymin", "xmax", "ymax"), box))}
            for label, score, box in zip(*(found[name].tolist() for name in ("labels", "scores", "boxes")))
        ]
