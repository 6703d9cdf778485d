import random

import numpy as np
import pytest
import torch

from subaspect.encoder.encoder import Encoder
from subaspect.encoder.settings import EncoderSettings
from subaspect.labels import subsets
from subaspect.selector.network import Layers, join_documents, predict
from subaspect.selector.paper import PaperSelector, PaperTask
from subaspect.selector.paper_settings import PaperSettings
from subaspect.selector.selector import Selector
from subaspect.selector.set_task import SetTask, TorchLayers
from subaspect.selector.settings import SetSettings
from subaspect.storage import Location
from subaspect.summarizer import Summarizer
from subaspect.training.loop import fit
from subaspect.training.settings import TrainingSettings
from subaspect.training.task import Split

LEXICAL = {"use_encoder": False, "pretrained_words": False}


def row(seed):
    """Random words, with a reference that copies the one sentence that opens with "finally"."""
    draw = random.Random(seed)
    sentences = [" ".join(f"w{draw.randrange(300)}" for _ in range(8)) + "." for _ in range(8)]
    key = draw.randrange(8)
    sentences[key] = "finally " + sentences[key].split(" ", 1)[1]
    return {"sentences": sentences, "reference": [sentences[key]], "oracle": [key], "relabelled_code": "001"}


def split(rows):
    return Split([lambda: rows])


def small(epochs, **changes):
    training = TrainingSettings(epochs=epochs, batch_size=10, learning_rate=0.01, decay=True, patience=epochs)
    return SetSettings(width=16, word_width=8, rounds=1, training=training, **changes)


def test_it_learns_what_references_hold_and_how_long_they_are():
    rows = [row(seed) for seed in range(140)]
    selector = Selector(
        fit(SetTask(small(8, blind_share=0.3, **LEXICAL), None), split(rows[:100]), split(rows[100:120]))
    )
    for blind in (False, True):
        picks = [
            selector.read(r["sentences"], position_blind=blind).choose().indices == r["oracle"] for r in rows[120:]
        ]
        assert np.mean(picks) >= 0.9


@pytest.fixture(scope="module")
def untrained():
    rows = [row(seed) for seed in range(3)]
    task = SetTask(SetSettings(**LEXICAL), None)
    task.prepare(split(rows))
    torch.manual_seed(0)
    weights = task.network().weights
    return task, weights, Layers({name: tensor.detach().numpy() for name, tensor in weights.items()})


def test_numpy_on_one_document_agrees_with_torch_on_a_batch(untrained):
    task, weights, layers = untrained
    examples, blind = task.examples([row(seed) for seed in range(3)]), [False, True, False]
    batch = {name: torch.from_numpy(array) for name, array in join_documents(examples, blind).items()}
    together = predict(TorchLayers(weights), task.settings, batch)
    alone = [predict(layers, task.settings, join_documents([e], [b])) for e, b in zip(examples, blind, strict=True)]
    for tensor, arrays in zip(together, zip(*alone, strict=True), strict=True):
        np.testing.assert_allclose(tensor.detach(), np.concatenate(arrays), rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize("blind", [False, True])
def test_the_network_sees_no_order_when_blind(untrained, article, blind):
    task, _, layers = untrained
    examples = task.examples([{"sentences": text, "reference": ["x"]} for text in (article, article[::-1])])
    forward, backward = (predict(layers, task.settings, join_documents([e], [blind])).unigrams for e in examples)
    assert np.allclose(forward, backward, rtol=1e-2) == blind


@pytest.fixture(scope="module")
def encoded(tiny_encoder):
    settings = EncoderSettings(model=tiny_encoder, layer=1, precision="fp32")
    encoder, rows = Encoder(settings), [row(seed) for seed in range(20)]
    vectors = encoder.vectors([r["sentences"] for r in rows])
    return settings, encoder, split([r | {"vectors": v} for r, v in zip(rows, vectors, strict=True)])


def test_a_run_with_an_encoder_takes_its_subsets_from_it(encoded, article, tmp_path):
    settings, encoder, rows = encoded
    fit(SetTask(small(1), settings), rows, rows).save(Location.of(tmp_path / "model" / "selector"))
    article.append("very " * 600 + "long.")
    summary = Summarizer.load(tmp_path, "cpu")(article, "xx0", sentences=3)
    vectors = encoder.vectors([article])[0]
    assert summary.subsets == (subsets.importance(vectors, 3), subsets.diversity(vectors), [0, 1, 2, 3])
    assert summary.code[2] == "0"


def test_the_papers_selector_gives_its_top_three_and_keeps_codes(encoded, article, tmp_path):
    settings, encoder, rows = encoded
    model = fit(PaperTask(PaperSettings(hidden=8, training=TrainingSettings(epochs=1)), settings), rows, rows)
    model.save(Location.of(tmp_path))
    summarizer = Summarizer.load(tmp_path, "cpu")
    scores = PaperSelector(model).scores(encoder.vectors([article])[0], "001")
    assert summarizer(article).indices == sorted(np.argsort(-scores)[:3])
    assert [summarizer(article, code).code[2] for code in ("xx0", "xx1")] == ["0", "1"]
    assert 25 < len(summarizer(article, words=40).text.split()) <= 40
    blind = [set(summarizer(text, position_blind=True).sentences) for text in (article, article[::-1])]
    assert blind[0] == blind[1]
