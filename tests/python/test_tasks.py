import io

import pytest

from model_gates import DoesNotFitError, GateInputError

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")


def words_of(backend, text):
    return [text[word["start"] : word["end"]] for word in backend.word_logits(text)]


def test_a_tagger_gives_each_word_its_first_tokens_logits(save_bert, load):
    folder = save_bert("BertForTokenClassification", num_labels=3)
    backend = load(folder)
    assert backend.describe()["task"] == "tagger"
    assert not hasattr(backend, "embed") and not hasattr(backend, "score_tokens")
    assert words_of(backend, " 🙂 Ann-Li,  go\ud83d ") == ["🙂", "Ann", "-", "Li", ",", "go"]
    assert words_of(backend, "") == []

    feeds = transformers.AutoTokenizer.from_pretrained(folder)("Ann go", return_tensors="pt")
    logits = transformers.AutoModelForTokenClassification.from_pretrained(folder)(**feeds).logits[0]
    assert [word["outputs"] for word in backend.word_logits("Ann go")] == logits[[1, 4]].tolist()


def test_a_word_does_not_begin_with_its_space(save_bert, load):
    from tokenizers import Tokenizer, models, pre_tokenizers

    folder = save_bert("BertForTokenClassification")
    inner = Tokenizer(models.WordLevel({"?": 0}, "?"))
    inner.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    transformers.PreTrainedTokenizerFast(tokenizer_object=inner).save_pretrained(folder)
    assert words_of(load(folder), "Ann   met\nBob") == ["Ann", "met", "Bob"]


def test_a_long_pair_is_refused_or_cut_as_the_tokenizer_cuts_it(save_bert, load):
    folder = save_bert("BertForSequenceClassification", num_labels=1)
    pairs = [["why", "a" * 60], ["why", "b"]]
    with pytest.raises(DoesNotFitError, match="66 tokens, and 48 fit"):
        load(folder).class_logits(pairs)
    assert load(folder).fed_tokens(pairs, None)["cut"] is False

    cutting, kept = load(folder, truncate=True), [["why", "a" * 42], ["why", "b"]]
    assert cutting.class_logits(pairs) == cutting.class_logits(kept)
    assert cutting.fed_tokens(pairs, None) == {**cutting.fed_tokens(kept, None), "cut": True}
    assert cutting.fed_tokens(kept, None)["cut"] is False


def test_int8_changes_the_outputs_a_little(save_bert, load):
    folder = save_bert()
    exact, int8 = (load(folder, **options).embed(["text"])[0] for options in ({}, {"quantization": "int8"}))
    assert 0.99 < exact @ int8 < 0.999999


def test_nan_does_not_pass_for_an_empty_image(tmp_path, load):
    from PIL import Image

    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    model = transformers.YolosForObjectDetection(transformers.YolosConfig(image_size=[32, 32], **sizes))
    model.class_labels_classifier.layers[-1].bias.data[0] = torch.nan
    model.save_pretrained(tmp_path)
    transformers.YolosImageProcessor(size={"height": 32, "width": 32}).save_pretrained(tmp_path)
    Image.new("RGB", (40, 20)).save(image := io.BytesIO(), "PNG")
    backend = load(tmp_path)
    with pytest.raises(ArithmeticError, match="NaN"):
        backend.detect(image.getvalue())
    with pytest.raises(GateInputError, match="cannot decode an image"):
        backend.detect(image.getvalue()[:30])
    with pytest.raises(GateInputError, match="3 labels for the model's 2 classes"):
        load(tmp_path, labels=["a", "b", "c"])
