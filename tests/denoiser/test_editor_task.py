import random
from pathlib import Path

import numpy as np
import pytest
import torch

from subaspect.denoiser.editor import NUMPY, Editor
from subaspect.denoiser.editor_task import TORCH, EditorTask
from subaspect.denoiser.expected import ExpectedRouge
from subaspect.denoiser.features import Article, Words, describe
from subaspect.denoiser.lexicon import Lexicon
from subaspect.denoiser.network import forward
from subaspect.denoiser.noise import add_noise
from subaspect.denoiser.noise_settings import NoiseSettings
from subaspect.denoiser.seq2seq.settings import Seq2SeqSettings
from subaspect.denoiser.seq2seq.task import Seq2SeqTask
from subaspect.denoiser.settings import EditorSettings
from subaspect.modelfile import ModelFile
from subaspect.refiner import Refiner
from subaspect.selector.lexrank import lexrank
from subaspect.storage import Location
from subaspect.training.loop import fit
from subaspect.training.settings import TrainingSettings
from subaspect.training.task import Split, arrays

NEWS = [f"news{i}" for i in range(60)]
FILLER = [f"filler{i}" for i in range(60)]


def document(seed):
    """Three sentences of news among four of filler. The reference is the news, each sentence without its "so"."""
    rng = random.Random(seed)
    news, filler = rng.sample(NEWS, 18), rng.sample(FILLER, 24)
    reference = [" ".join(news[i::3]) + " ." for i in range(3)]
    sentences = [f"so {sentence}" for sentence in reference] + ["so " + " ".join(filler[i::4]) + " ." for i in range(4)]
    rng.shuffle(sentences)
    return {"id": str(seed), "sentences": sentences, "reference": reference}


def noise_rows(seeds):
    documents = {row["id"]: row for row in map(document, seeds)}
    return [documents[row["id"]] | row for row in add_noise(documents.values(), NoiseSettings(), seed=0)]


def train(task, run):
    rows = noise_rows(range(20))
    fit(task, Split([lambda: rows]), Split([lambda: rows[:5]])).save(Location.of(run / "model" / "denoiser"))
    return Refiner.load(run, "cpu")


def test_twenty_documents_teach_the_editor_what_reaches_a_reference(tmp_path):
    training = TrainingSettings(epochs=6, batch_size=16, learning_rate=0.01, decay=True)
    refiner = train(EditorTask(EditorSettings(width=16, training=training)), tmp_path)
    for row in map(document, range(100, 105)):
        news = [sentence for sentence in row["sentences"] if "news" in sentence]
        assert refiner(row["sentences"]).sentences == news
        assert refiner(row["reference"]).sentences == row["reference"]


@pytest.mark.parametrize(
    ("article", "length", "gain"),
    [(None, 13.42328, 0.78443), (["news1 news2 filler3 .", "news2 filler4 ."], 12.88608, 0.78273)],
)
def test_an_older_model_judges_as_it_did_when_it_was_stored(article, length, gain):
    """It was trained on `document`s, when the network took the sentences' order and fewer features of the article."""
    folder, sentences = Path(__file__).with_name("editor_with_order"), document(100)["sentences"]
    editor = Editor(ModelFile.load(Location.of(folder)))
    rouge = editor.judge([["news2"], ["filler3"], ["news1"]], article and Article(article, editor.lexicon)).rouge
    assert (rouge.reference_length, rouge.gain([1])) == pytest.approx((length, gain), abs=1e-4)
    refined = Refiner.load(folder)(sentences, article and sentences)
    assert refined.sentences == [sentence for sentence in sentences if "news" in sentence]


def test_a_runs_encoder_decoder_gives_an_edit_for_each_sentence(tmp_path):
    settings = Seq2SeqSettings(vocabulary=300, embedding=8, hidden=8, beam=1, training=TrainingSettings(epochs=1))
    refined = train(Seq2SeqTask(settings), tmp_path)(["news1 news2 .", "news3 ."])
    assert len(refined.edits) == 2 and refined.sentences


def test_numpy_on_one_summary_equals_torch_on_a_batch():
    rows = noise_rows(range(2))
    task = EditorTask(EditorSettings(width=8))
    task.prepare(Split([lambda: rows]))
    examples, network = task.examples(rows), task.network()
    with torch.no_grad():
        together = forward(dict(network.named_parameters()), task.collate(examples), TORCH)
    apart = [forward(arrays(network), example, NUMPY) for example in examples]
    for batch, singles in zip(together, zip(*apart, strict=True), strict=True):
        np.testing.assert_allclose(batch, np.concatenate(singles), atol=1e-4)


def test_a_long_summary_is_pooled_as_a_short_one_is():
    rng = np.random.default_rng(0)
    for size in (20, 2000):
        rows, groups = rng.normal(size=(size, 4)).astype(np.float32), rng.permutation(size) % 7
        np.testing.assert_allclose(NUMPY.mean(rows, groups), [rows[groups == n].mean(0) for n in range(7)], atol=1e-5)


def test_with_certain_predictions_the_expected_gain_is_the_true_one():
    words = Words([list("abca"), list("abx")])
    reference = "aabc"
    unigrams = np.array([[reference.count(word) > n for n in range(4)] for word in dict.fromkeys(words.stems)], float)
    bigrams = np.array([bool(b) and a + b in reference for a, b in dict.fromkeys(words.bigrams)], float)
    expected = ExpectedRouge(describe(words, Lexicon.count([], 1), None), unigrams, bigrams, len(reference))
    # Four words and two bigrams, at half each, match with or without the second sentence. A second "a b" adds 1/16.
    assert expected.gain([4, 5, 6]) == pytest.approx(100 * (5 / 8 - 5.0625 / 11))
    expected.remove([4, 5, 6])
    assert expected.cost([1]) == 2


def test_lexrank_picks_the_sentences_that_the_others_resemble():
    sentences = [
        "Ferry stalls.",
        "Storm rages.",
        "Tugs arrive.",
        "Tugs tow the ferry in a storm.",
        "Cats nap.",
        "Of it.",
    ]
    assert lexrank(sentences, 1) == [3]
    assert lexrank(sentences, 9) == list(range(6))
