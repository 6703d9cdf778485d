import json
import random
from itertools import chain

import bert_score
import numpy as np
import pytest
import torch
import transformers

from subaspect.corpus.files import SAMPLE
from subaspect.corpus.sentences import segment
from subaspect.encoder import encoder as module
from subaspect.encoder.batching import batches
from subaspect.encoder.encoder import Encoder
from subaspect.encoder.int8 import Int8Linear
from subaspect.encoder.settings import EncoderSettings
from subaspect.errors import SubaspectError

MINILM = EncoderSettings().model
ROWS = [list(json.loads(line).values()) for line in (SAMPLE / "test.jsonl").read_bytes().splitlines()]
DOCUMENTS, REFERENCES = ([segment(row[column])[0] for row in ROWS] for column in (-2, -1))


@pytest.fixture(scope="module")
def exact():
    return Encoder(EncoderSettings(precision="fp32"))


@pytest.fixture(scope="module")
def fast():
    return Encoder(EncoderSettings(), threads=1)


@pytest.fixture
def tiny(tiny_encoder):
    return Encoder(EncoderSettings(model=tiny_encoder, layer=1, precision="fp32"))


def test_recall_equals_bert_scores(exact):
    scorer = bert_score.BERTScorer(model_type=MINILM, num_layers=exact.settings.layer, device="cpu")
    for encoded, document, reference in zip(exact.encode(DOCUMENTS[:2], REFERENCES[:2]), DOCUMENTS, REFERENCES):  # noqa: B905
        _, recall, _ = scorer.score(document * len(reference), [target for target in reference for _ in document])
        np.testing.assert_allclose(encoded.recall.ravel(), recall, atol=1e-4)


def test_a_vector_is_the_mean_of_the_last_layer(exact):
    tokenizer, model = (
        transformers.AutoTokenizer.from_pretrained(MINILM),
        transformers.AutoModel.from_pretrained(MINILM),
    )
    with torch.no_grad():
        expected = [model(**tokenizer(s, return_tensors="pt")).last_hidden_state[0].mean(0) for s in DOCUMENTS[0]]
    np.testing.assert_allclose(exact.vectors(DOCUMENTS[:1])[0], torch.stack(expected), atol=1e-4)


def test_int8_stays_close_to_fp32(exact, fast):
    for one, other in zip(exact.encode(DOCUMENTS, REFERENCES), fast.encode(DOCUMENTS, REFERENCES), strict=True):
        cosines = torch.cosine_similarity(torch.tensor(one.vectors), torch.tensor(other.vectors))
        assert 0.995 < cosines.min() < 1
        np.testing.assert_allclose(other.recall, one.recall, atol=0.02)


def test_int8_vectors_depend_on_neither_neighbours_nor_threads(fast):
    together = Encoder(EncoderSettings(), threads=3).vectors(DOCUMENTS)
    np.testing.assert_array_equal(fast.vectors([DOCUMENTS[2]])[0], together[2])


@pytest.mark.parametrize("tokens", [1, 7])
def test_int8_does_not_saturate_on_the_largest_inputs_and_weights(tokens):
    torch.manual_seed(0)
    linear = torch.nn.Linear(67, 16).requires_grad_(False)
    linear.weight.fill_(1)[::2] *= -1
    inputs = torch.full((tokens, 67), 5.0)
    torch.testing.assert_close(Int8Linear(linear, torch.randn(5000, 67))(inputs), linear(inputs), rtol=0.02, atol=0)


def test_padded_batches_give_the_same_result(tiny, monkeypatch):
    """CUDA pads its batches. Here the same code runs on the CPU."""
    expected = tiny.encode(DOCUMENTS, REFERENCES)
    tiny.pack, tiny.pad, tiny.budget = False, True, 4096
    monkeypatch.setitem(module._DOCUMENTS_AT_ONCE, "cpu", 4)
    for one, other in zip(expected, tiny.encode(DOCUMENTS, REFERENCES), strict=True):
        np.testing.assert_allclose(other.vectors, one.vectors, atol=1e-5)
        np.testing.assert_allclose(other.recall, one.recall, atol=1e-5)


def test_batches_shrink_after_running_out_of_memory(tiny):
    expected = tiny.vectors(DOCUMENTS)
    most = 1500

    def limited(_, args, kwargs):
        if kwargs["input_ids"].numel() > most:
            raise torch.OutOfMemoryError

    tiny.model.register_forward_pre_hook(limited, with_kwargs=True)
    tiny.pack, tiny.pad, tiny.budget = False, True, 8192
    np.testing.assert_allclose(np.concatenate(tiny.vectors(DOCUMENTS)), np.concatenate(expected), atol=1e-5)
    assert tiny.budget == 1024
    most = 0
    with pytest.raises(torch.OutOfMemoryError):
        tiny.vectors(DOCUMENTS)


def test_a_special_token_in_a_text_is_text(tiny):
    typed, spelled = tiny.vectors([["a [SEP] b", "a [ sep ] b"]])[0]
    np.testing.assert_allclose(typed, spelled, atol=1e-6)


def test_long_blank_and_unreferenced_sentences(tiny):
    first, second = tiny.encode([["word " * 1000, "", "Fine."], ["Alone."]], [["Fine.", "\u200b"], []])
    assert first.vectors.shape == (3, 32)
    assert np.isfinite(first.vectors).all()
    assert first.recall[0, 2] == pytest.approx(1, abs=1e-5)
    assert first.recall[1].tolist() == [0, 0, 0]
    assert second.recall.shape == (0, 1)


@pytest.mark.parametrize("family", ["DistilBert", "Roberta", "MPNet"])
def test_other_architectures(family, tiny_encoder, tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_encoder)
    tokenizer.save_pretrained(tmp_path)
    shape = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "max_position_embeddings": 514}
    config = getattr(transformers, f"{family}Config")(vocab_size=len(tokenizer), **shape)
    getattr(transformers, f"{family}Model")(config).save_pretrained(tmp_path)
    model = transformers.AutoModel.from_pretrained(tmp_path).requires_grad_(False)
    expected = [model(torch.tensor([tokenizer.encode(s)])).last_hidden_state[0].mean(0) for s in DOCUMENTS[0]]
    found = Encoder(EncoderSettings(model=str(tmp_path), layer=1)).vectors(DOCUMENTS[:1])[0]
    np.testing.assert_allclose(found, torch.stack(expected), atol=0.02)


def test_a_bad_model_or_layer_is_named(tiny_encoder, tmp_path):
    with pytest.raises(SubaspectError, match="has 2 layers"):
        Encoder(EncoderSettings(model=tiny_encoder, layer=9))
    with pytest.raises(SubaspectError, match="could not be loaded"):
        Encoder(EncoderSettings(model=str(tmp_path)))
    transformers.AutoModel.from_pretrained(tiny_encoder).save_pretrained(tmp_path)
    with pytest.raises(SubaspectError, match="no vocabulary"):
        Encoder(EncoderSettings(model=str(tmp_path), layer=1))


@pytest.mark.parametrize("seed", range(20))
def test_batches_hold_each_sentence_once_within_the_budget(seed):
    rng = random.Random(seed)
    lengths, pad = [rng.randint(2, 90) for _ in range(rng.randrange(200))], seed % 2 == 0
    found = list(batches(lengths, 64, pad))
    assert sorted(chain.from_iterable(found)) == list(range(len(lengths)))
    for batch in found:
        widths = {lengths[index] for index in batch}
        assert len(batch) == 1 or max(widths) * len(batch) <= 64
        assert pad or len(widths) == 1
