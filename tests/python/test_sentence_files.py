"""Each folder is saved by Sentence Transformers, which then says what its vectors are."""

import json

import pytest

from model_gates import DoesNotFitError, GateInputError

torch = pytest.importorskip("torch")
sentence_transformers = pytest.importorskip("sentence_transformers")
modules = pytest.importorskip("sentence_transformers.sentence_transformer.modules")

TEXTS = ["Hello there", "a", "", "A Text Of More Than Twenty Letters"]
PROMPTS = {"query": "q: ", "document": "doc: ", "other": "o: "}
MODES = ["cls", "max", "mean", "mean_sqrt_len_tokens", "weightedmean", "lasttoken"]


@pytest.fixture
def save(save_bert, tmp_path):
    def save_model(*after, pooling="mean", include_prompt=True, **settings):
        encoder = modules.Transformer(str(save_bert()), max_seq_length=20)
        parts = [encoder, modules.Pooling(16, pooling, include_prompt), *after]
        sentence_transformers.SentenceTransformer(modules=parts, device="cpu", **settings).save(
            str(tmp_path / "model"), create_model_card=False
        )
        return tmp_path / "model"

    return save_model


def edit(path, **members):
    path.write_text(json.dumps({**json.loads(path.read_text()), **members}))


def assert_same(backend, folder):
    theirs = sentence_transformers.SentenceTransformer(str(folder), device="cpu")
    for role, encode in ((None, theirs.encode), ("query", theirs.encode_query), ("document", theirs.encode_document)):
        torch.testing.assert_close(backend.embed(TEXTS, role), encode(TEXTS, convert_to_tensor=True))


@pytest.mark.parametrize("include_prompt", [True, False])
@pytest.mark.parametrize("pooling", [*MODES, ("max", "cls")])
def test_pooling_with_prompts(save, load, pooling, include_prompt):
    folder = save(pooling=pooling, include_prompt=include_prompt, prompts=PROMPTS, default_prompt_name="other")
    assert_same(load(folder), folder)


def test_steps_after_pooling(save, load):
    linear = modules.Dense(12, 8, bias=False, activation_function=torch.nn.Identity())
    steps = [modules.Dense(16, 12), modules.Dropout(0.5), modules.LayerNorm(12), linear, modules.Normalize()]
    folder = save(*steps, truncate_dim=5)
    assert_same(load(folder), folder)
    assert load(folder).embed(TEXTS).shape == (4, 5)


def test_older_files(save, load):
    folder = save()
    (folder / "sentence_bert_config.json").write_text('{"max_seq_length": 9, "do_lower_case": true}')
    flags = {"pooling_mode_mean_tokens": True, "pooling_mode_max_tokens": False, "pooling_mode_cls_token": True}
    (folder / "1_Pooling/config.json").write_text(json.dumps({"word_embedding_dimension": 16, **flags}))
    backend = load(folder)
    assert_same(backend, folder)
    assert backend.context_size == 9
    assert backend.fed_tokens([["ABC"]], None) == backend.fed_tokens([["abc"]], None)


def test_the_cut_is_reported(save, load):
    backend = load(save(prompts=PROMPTS))
    fed = [backend.fed_tokens([["a" * 15]], role) for role in ("query", "document")]
    assert [(len(one["sequences"][0]), one["cut"]) for one in fed] == [(19, False), (20, True)]


def test_the_users_options_come_first(save, load):
    folder = save(modules.Normalize(), prompts=PROMPTS)
    mine = load(folder, pooling="cls", prompts={"document": "p: "}, contextSize=40)
    edit(folder / "1_Pooling/config.json", pooling_mode="cls")
    edit(folder / "sentence_bert_config.json", max_seq_length=40)
    edit(
        folder / "config_sentence_transformers.json",
        prompts={**PROMPTS, "document": "p: "},
        default_prompt_name="document",
    )
    assert_same(mine, folder)
    for backend in (mine, load(folder, truncate=False)):
        with pytest.raises(DoesNotFitError, match="45 tokens, and 40 fit"):
            backend.embed(["a" * 41])


def test_a_model_without_such_files_gives_the_mean_at_unit_length(save, save_bert, load):
    torch.testing.assert_close(load(save_bert()).embed(TEXTS[:3]), load(save(modules.Normalize())).embed(TEXTS[:3]))


@pytest.mark.parametrize(
    ("file", "members", "fault"),
    [
        ("sentence_bert_config.json", {"model_args": {"causal": True}}, "sets model_args"),
        ("sentence_bert_config.json", {"query_length": 8}, "sets query_length"),
        ("1_Pooling/config.json", {"pooling_mode": "median"}, "has the pooling_mode median"),
        ("2_Dense/config.json", {"use_residual": True}, "sets use_residual"),
        ("2_Dense/config.json", {"activation_function": "mine.Swish"}, "has the activation_function mine.Swish"),
        ("2_Dense/config.json", {"out_features": 3}, "does not fit its weights"),
        ("config_sentence_transformers.json", {"model_type": "SparseEncoder"}, "describes a SparseEncoder"),
        ("config_sentence_transformers.json", {"default_prompt_name": "gone"}, "has the default_prompt_name gone"),
        ("1_Pooling/config.json", None, "is missing"),
        ("2_Dense/model.safetensors", None, "is missing"),
    ],
)
def test_what_is_not_followed_is_refused_by_the_files_name(save, load, file, members, fault):
    folder = save(modules.Dense(16, 8))
    if members:
        edit(folder / file, **members)
    else:
        (folder / file).unlink()
    with pytest.raises(GateInputError, match=f"^{file} of .* {fault}"):
        load(folder)


def test_an_unknown_module_is_refused(save, load):
    listing = save(modules.Normalize()) / "modules.json"
    first, second, third = json.loads(listing.read_text())
    listing.write_text(json.dumps([first, second, {**third, "type": "mine.Normalize"}]))
    with pytest.raises(GateInputError, match=r"modules\.json of .* lists Transformer, Pooling, mine\.Normalize"):
        load(listing.parent)


def test_a_cross_encoders_activation_is_noted(save_bert, load, tmp_path):
    folder = save_bert("BertForSequenceClassification", num_labels=1)
    assert load(folder).describe()["rank_notes"] == []
    sentence_transformers.CrossEncoder(str(folder)).save(str(tmp_path / "cross"), create_model_card=False)
    assert "before the Sigmoid" in load(tmp_path / "cross").describe()["rank_notes"][0]
