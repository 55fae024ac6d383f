"""Tiny checkpoints with seeded random weights, and the worker's backend on one."""

import string

import pytest

from model_gates import Context

VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.ascii_letters, ":", ",", "-"]
VOCABULARY += [f"##{letter}" for letter in string.ascii_letters]


@pytest.fixture
def save_bert(tmp_path):
    """Saves a cased BERT with a token for each letter, and 48 positions."""
    transformers = pytest.importorskip("transformers")

    def save(class_name="BertModel", **settings):
        transformers.set_seed(0)
        sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
        config = transformers.BertConfig(
            vocab_size=len(VOCABULARY), max_position_embeddings=48, initializer_range=0.5, **sizes, **settings
        )
        folder = tmp_path / "bert"
        getattr(transformers, class_name)(config).save_pretrained(folder)
        vocabulary = {token: at for at, token in enumerate(VOCABULARY)}
        transformers.BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(folder)
        return folder

    return save


@pytest.fixture
def load():
    loading = pytest.importorskip("model_gates_workers.loading")

    def load_folder(folder, **options):
        usual = {"model": str(folder), "dtype": "float32", "threads": 1, "modelOptions": {}, "processorOptions": {}}
        return loading.load_backend(Context({"kind": "cpu"}, {**usual, **options}))

    return load_folder
