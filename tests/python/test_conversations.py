"""Replies under what a model's generation_config.json asks for, on a tiny Llama with random weights."""

import json

import pytest
from conftest import VOCABULARY

from model_gates import DoesNotFitError, GateInputError

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

TEMPLATE = "{% for message in messages %}{{ message.content }}{{ sign }}[SEP]{% endfor %}"
FED = [2, 10, 11, 12]


@pytest.fixture
def llama(tmp_path, load):
    def save_and_load(template=TEMPLATE, **generation):
        transformers.set_seed(0)
        sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
        config = transformers.LlamaConfig(vocab_size=len(VOCABULARY), max_position_embeddings=48, **sizes)
        transformers.LlamaForCausalLM(config).save_pretrained(tmp_path)
        vocabulary = {token: at for at, token in enumerate(VOCABULARY)}
        tokenizer = transformers.BertTokenizer(vocab=vocabulary, do_lower_case=False, eos_token="[SEP]")
        tokenizer.chat_template = template
        tokenizer.save_pretrained(tmp_path)
        (tmp_path / "generation_config.json").write_text(json.dumps(generation))
        return load(tmp_path)

    return save_and_load


def written(backend, **settings):
    return backend.write_reply(FED, 30, [], settings)["tokens"]


def test_a_reply_is_greedy_though_the_files_ask_for_sampling(llama):
    backend = llama(do_sample=True, temperature=5.0, max_new_tokens=3)
    tokens = written(backend)
    assert len(tokens) == 30
    assert tokens == [int(row.argmax()) for row in backend.score_tokens(FED + tokens)][len(FED) - 1 : -1]
    assert "repetition_penalty" not in backend.describe()["generation"]


def test_a_penalty_in_the_files_is_followed_and_named_unless_the_request_has_its_own(llama):
    plain, penalised = written(llama()), llama(repetition_penalty=9.0)
    assert len(set(plain)) < len(set(written(penalised)))
    assert penalised.describe()["generation"]["repetition_penalty"] == 9
    assert written(penalised, repetition_penalty=1) == plain
    assert written(llama(), repetition_penalty=9) == written(penalised)


def test_a_warm_reply_reuses_what_it_shares_with_the_last_and_equals_a_cold_one(llama):
    backend = llama()
    first = backend.write_reply(FED, 6, [], {}, True)
    assert first["cached"] == 0
    for fed, cached in [(FED + first["tokens"] + [10], 9), (FED, 3), ([2, 10, 13, 12], 2), ([10, 11], 0)]:
        cold, warm = backend.write_reply(fed, 6, [], {}), backend.write_reply(fed, 6, [], {}, True)
        assert (cold["cached"], warm["cached"], warm["tokens"]) == (None, cached, cold["tokens"])


def test_a_cache_that_the_files_choose_is_kept_and_reports_no_hit(llama):
    backend = llama(cache_implementation="static")
    assert [backend.write_reply(FED, 3, [], {}, True)["cached"] for _ in range(2)] == [None, None]


def test_a_reply_ends_at_any_end_token_of_the_files(llama):
    plain = written(llama())
    backend = llama(eos_token_id=[3, plain[2]])
    reply = backend.write_reply(FED, 30, [], {})
    assert (reply["tokens"], reply["stopped"]) == (plain[:3], True)
    assert backend.special_tokens == {"bos": 2, "adds_bos": True, "eos": 3, "ends": [3, plain[2]]}


def test_what_cannot_be_followed_is_refused_by_name(llama):
    backend = llama(num_beams=4)
    with pytest.raises(GateInputError, match=r"generation_config\.json sets num_beams to 4"):
        written(backend)
    with pytest.raises(GateInputError, match=r"chat_template_kwargs\.max_length"):
        backend.render_chat({"messages": [{"role": "user", "content": "a"}], "max_length": 1})
    with pytest.raises(DoesNotFitError, match="has 49 tokens, and 48 fit"):
        backend.write_reply(FED, 45, [], {})


def test_nan_is_no_reply(llama):
    backend = llama()
    backend._model.lm_head.weight[5] = torch.nan
    with pytest.raises(ArithmeticError, match="NaN after 4 tokens"):
        written(backend)


def test_the_template_gets_its_variables_and_no_token_is_added(llama):
    prompt = llama().render_chat({"messages": [{"role": "user", "content": "a"}], "sign": ":"})
    assert prompt == {"text": "a:[SEP]", "tokens": [VOCABULARY.index(one) for one in ("a", ":", "[SEP]")]}
    with pytest.raises(GateInputError, match=r"does not render \(no such role\)"):
        llama("{{ raise_exception('no such role') }}").render_chat({"messages": [{"role": "x", "content": "a"}]})


def test_a_base_model_has_no_template(llama):
    assert llama(None).describe()["has_template"] is False
