"""What kind of model a config describes, and what serves each kind."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import transformers

from model_gates import GateInputError
from model_gates_workers.image_models import Detector, ImageClassifier
from model_gates_workers.language_model import LanguageModel
from model_gates_workers.model_files import ModelFiles
from model_gates_workers.packages import require
from model_gates_workers.prompts import Prompts
from model_gates_workers.sentence_files import read_sentence_files
from model_gates_workers.speech_models import Ctc, Whisper
from model_gates_workers.text_models import Classifier, Embedder, Tagger
from model_gates_workers.text_reader import TextReader

_MODEL_CLASSES = {
    "classifier": "AutoModelForSequenceClassification",
    "tagger": "AutoModelForTokenClassification",
    "embedding": "AutoModel",
    "image-classifier": "AutoModelForImageClassification",
    "detector": "AutoModelForObjectDetection",
    "transcriber": "AutoModelForCTC",
    "language-model": "AutoModelForCausalLM",
    "vision-language-model": "AutoModelForImageTextToText",
}
_HEADS = {
    "ForSequenceClassification": "classifier",
    "ForTokenClassification": "tagger",
    "ForImageClassification": "image-classifier",
    "ForImageClassificationWithTeacher": "image-classifier",
    "ForCTC": "transcriber",
    "WhisperForConditionalGeneration": "transcriber",
}


def _architecture(config: Any) -> str:
    return str((config.architectures or [""])[0])


def task_of(config: Any, files: ModelFiles) -> str:
    architecture = _architecture(config)
    if task := next((task for ending, task in _HEADS.items() if architecture.endswith(ending)), None):
        return task
    if config.model_type == "timm_wrapper":
        return "image-classifier"
    # A detector that takes its classes as text has the same ending, and is not in this table.
    if architecture.endswith("ForObjectDetection") and type(config) in transformers.MODEL_FOR_OBJECT_DETECTION_MAPPING:
        return "detector"
    # An embedding model that was made from a language model keeps that one's architecture.
    if files.path("modules.json"):
        return "embedding"
    if hasattr(config, "vision_config") and type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING:
        return "vision-language-model"
    if architecture.endswith(("ForCausalLM", "LMHeadModel")):
        return "language-model"
    if architecture.endswith(("Model", "ForMaskedLM")) and not getattr(config, "is_encoder_decoder", False):
        return "embedding"
    raise GateInputError(
        f"cannot tell what a {architecture or config.model_type} does. Give task, or write a python({{ script }})."
    )


def model_class(task: str, config: Any) -> Any:
    if task == "transcriber" and config.model_type == "whisper":
        return transformers.AutoModelForSpeechSeq2Seq
    if task == "embedding" and _architecture(config).endswith("T5EncoderModel"):
        return transformers.AutoModelForTextEncoding
    return getattr(transformers, _MODEL_CLASSES[task])


def backend_for(task: str, model: Any, files: ModelFiles, options: Mapping[str, Any]) -> Any:
    processing = options["processorOptions"]
    if task in ("image-classifier", "detector"):
        require("PIL")
        processor = files.load(transformers.AutoImageProcessor, **processing)
        if task == "image-classifier":
            return ImageClassifier(model, processor)
        model.register_forward_hook(_refuse_nan)
        return Detector(model, processor, options)

    tokenizer = files.load(transformers.AutoTokenizer)
    if task == "transcriber":
        model.register_forward_hook(_refuse_nan)
        parts = (model, files.load(transformers.AutoFeatureExtractor, **processing), tokenizer)
        return Whisper(*parts, options) if model.config.model_type == "whisper" else Ctc(*parts)
    if task == "embedding":
        return Embedder(model, tokenizer, options, read_sentence_files(files))
    if task in ("classifier", "tagger"):
        return (Classifier if task == "classifier" else Tagger)(model, TextReader(model, tokenizer, options))
    if task == "language-model":
        return LanguageModel(model, Prompts(tokenizer), options)
    require("PIL")
    return LanguageModel(model, Prompts(tokenizer, files.load(transformers.AutoProcessor, **processing)), options)


def _refuse_nan(_model: Any, _inputs: Any, outputs: Any) -> None:
    """A NaN is under every threshold and wins every argmax, so it would pass for an empty image, or for silence."""
    if outputs.logits.isnan().any():
        raise ArithmeticError("the logits hold NaN")
