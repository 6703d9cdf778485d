import random
from itertools import product

import pytest
import torch

from subaspect.denoiser.noise import add_noise
from subaspect.denoiser.noise_settings import NoiseSettings
from subaspect.denoiser.seq2seq import pointer, search
from subaspect.denoiser.seq2seq.model import Seq2Seq, padded
from subaspect.denoiser.seq2seq.network import Network
from subaspect.denoiser.seq2seq.pieces import BREAK, END, RESERVED, Pieces, words
from subaspect.denoiser.seq2seq.search import beam_search
from subaspect.denoiser.seq2seq.settings import Seq2SeqSettings
from subaspect.denoiser.seq2seq.spelling import respell
from subaspect.denoiser.seq2seq.task import Seq2SeqTask
from subaspect.modelfile import ModelFile
from subaspect.storage import Location
from subaspect.training.loop import fit
from subaspect.training.settings import TrainingSettings
from subaspect.training.task import Split

TINY = {"vocabulary": 300, "embedding": 24, "hidden": 24}
VARIANTS = [{"copying": copying, "input_feeding": fed} for copying, fed in product([True, False], repeat=2)]
FERRY, RAMP, REFUND = "A storm shut the ferry.", "Crews fixed its ramp.", "Tickets will be paid back."


def noisy_rows(count, seed):
    rng = random.Random(seed)

    def sentence():
        made = ("".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=3)) for _ in range(rng.randint(3, 6)))
        return " ".join(made) + " ."

    summaries = ([sentence() for _ in range(rng.randint(1, 3))] for _ in range(count))
    rows = [{"id": str(i), "sentences": summary, "reference": summary} for i, summary in enumerate(summaries)]
    return add_noise(rows, NoiseSettings(kind="repeat", copies=1), seed)


def split(rows):
    return Split([lambda: rows])


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """Trained on repeat noise over random letters, stored, and read back."""
    training = TrainingSettings(epochs=1, batch_size=8, learning_rate=0.02, decay=True, clip=1)
    task = Seq2SeqTask(Seq2SeqSettings(**TINY, training=training))
    folder = Location.of(tmp_path_factory.mktemp("seq2seq"))
    fit(task, split(noisy_rows(1600, 0)), split(noisy_rows(16, 1))).save(folder)
    return ModelFile.load(folder)


def limited(model, max_pieces):
    settings = model.config["settings"] | {"max_pieces": max_pieces}
    return Seq2Seq(ModelFile(model.kind, model.config | {"settings": settings}, model.weights))


def test_a_repetition_goes_wherever_it_stands(trained):
    clean = [FERRY, RAMP, REFUND]
    noisy = [clean, [*clean, RAMP], [FERRY, FERRY, RAMP, REFUND], [FERRY, RAMP, FERRY, REFUND]]
    assert Seq2Seq(trained).rewrite(noisy) == [clean] * 4


def test_names_and_unseen_characters_are_copied_as_given(trained):
    summary = ["Zoë O’Neill won  €5m 🎉.", "<b>[SEP]</b> in 東京!"]
    assert Seq2Seq(trained).rewrite([[*summary, summary[0]]]) == [summary]


def test_empty_input_comes_back_empty(trained):
    assert Seq2Seq(trained).rewrite([]) == []
    assert Seq2Seq(trained).rewrite([[], [FERRY]]) == [[], [FERRY]]


def test_long_input_is_rewritten_in_parts_and_nothing_is_cut(trained):
    long = "Waves " + "rose and " * 40 + "fell."
    with pytest.warns(UserWarning, match="more than the 60 pieces"):
        [output] = limited(trained, 60).rewrite([[FERRY, FERRY, long, RAMP, RAMP]])
    assert output == [FERRY, long, RAMP]


def test_the_input_stands_if_the_network_never_stops():
    task = Seq2SeqTask(Seq2SeqSettings(**TINY, copying=False))
    task.prepare(split(noisy_rows(4, 0)))
    network = task.network()
    network.bias.data[END] = -1000
    assert Seq2Seq(task.export(network, split([]), split([]))).rewrite([[FERRY, RAMP]]) == [[FERRY, RAMP]]


def test_long_examples_are_left_out_with_a_warning():
    rows = [{"noisy": [FERRY] * count, "clean": [FERRY]} for count in (1, 50)]
    task = Seq2SeqTask(Seq2SeqSettings(max_pieces=100))
    task.prepare(split(rows))
    with pytest.warns(UserWarning, match="1 of 2 examples"):
        assert task.examples(rows) == [(task.pieces.encode([FERRY]),) * 2]


def test_the_same_rows_give_the_same_pieces():
    first, second = Seq2SeqTask(Seq2SeqSettings()), Seq2SeqTask(Seq2SeqSettings())
    first.prepare(split(noisy_rows(50, 0)))
    second.prepare(split(noisy_rows(50, 0)[::-1]))
    assert first.pieces.to_json() == second.pieces.to_json()


def test_pieces_lose_no_word_and_ignore_case_and_spacing():
    pieces = Pieces.learn([FERRY, RAMP], 300)
    sentences = ["İstanbul’s 3.5% — «да» 🎉", "</s> <pad>"]
    assert pieces.decode(pieces.encode(sentences)) == [words(sentence) for sentence in sentences]
    assert pieces.encode(["It rained, Jo said."]) == pieces.encode(["it rained , jo said ."])


@pytest.mark.parametrize(
    ("source", "output", "expected"),
    [
        ("On Monday, the U.S. paid McKay $3.5m, he said.", "the u.s. paid mckay $3.5m.", "The U.S. paid McKay $3.5m."),
        ("Today iPhone sales rose.", "iphone sales have risen.", "iPhone sales have risen."),
        ("he did n't go ( again ) .", "he did n't go .", "he did n't go ."),
        ("why did he go ?", "he did go .", "he did go ."),
    ],
)
def test_a_changed_sentence_takes_the_inputs_spelling(source, output, expected):
    assert respell([words(output)], [source]) == [expected]


def test_the_pointer_sees_repetition_and_keeps_its_place():
    source = torch.tensor([[5, 6, BREAK, 5, 6, BREAK, 7, BREAK, END]])
    layout = pointer.survey(source)
    assert layout.echoes[0, :, 1].tolist() == [0, 0, 0, 1, 1, 1, 0, 0, 0]
    assert layout.news[0].tolist() == [0, 1, 2, 3, 3, 3, 3, 4, 5]
    trail, cursors = pointer.start(source), []
    for piece in (BREAK, 5, 6, BREAK, 7, 99):
        trail = pointer.follow(trail, layout, torch.tensor([[piece]]))
        cursors.append(int(trail.cursor))
    assert cursors == [0, 1, 2, 3, 7, 7]


def random_network(pieces, seed=0, **options):
    torch.manual_seed(seed)
    return Network(Seq2SeqSettings(**TINY, **options), pieces).eval()


@pytest.mark.parametrize("options", VARIANTS)
@torch.no_grad()
def test_training_and_decoding_agree_whatever_the_padding(options):
    network = random_network(12, **options)
    sources = [[4, 5, BREAK, 4, 5, BREAK, 6, BREAK, END], [7, 8, BREAK, END]]
    targets = [[4, 5, BREAK, END], [7, 9, 8, 8, BREAK, END]]
    surprises = []
    for source, target in zip(sources, targets, strict=True):
        memory, state = network.encode(padded([source]))
        for given, wanted in zip([BREAK, *target], target, strict=False):
            probabilities, state = network.predict(memory, state, torch.tensor([[given]]))
            assert float(probabilities.sum()) == pytest.approx(1, abs=1e-5)
            surprises.append(-float(probabilities[0, 0, wanted].log()))
    assert float(network(padded(sources), padded(targets))) == pytest.approx(sum(surprises) / len(surprises), abs=1e-4)


@torch.no_grad()
def plain_search(network, source, beam):
    """Beam search, one hypothesis at a time."""
    memory, state = network.encode(padded([source]))
    alive, ended = [(0.0, [BREAK], state)], []
    for length in range(1, len(source) + search.SLACK + 1):
        grown = []
        for score, written, state in alive:
            probabilities, state = network.predict(memory, state, torch.tensor([written[-1:]]))
            grown += [(score + p, [*written, i], state) for i, p in enumerate(probabilities[0, 0].log().tolist())]
        grown = sorted(grown, key=lambda hypothesis: -hypothesis[0])[:beam]
        ended += [(score / length, written[1:]) for score, written, _ in grown if written[-1] == END]
        alive = [hypothesis for hypothesis in grown if hypothesis[1][-1] != END]
        if grown[0][1][-1] == END:
            break
    return max(ended, default=(0, []))[1]


@pytest.mark.parametrize("options", VARIANTS)
def test_batched_search_equals_a_plain_one(options, monkeypatch):
    monkeypatch.setattr(search, "SLACK", 2)
    rng = random.Random(0)
    sources = [[*rng.choices(range(RESERVED, 8), k=length), BREAK, END] for length in (1, 6, 3, 2)]
    found = []
    for seed in range(3):
        network = random_network(8, seed, **options)
        for weight in network.parameters():
            weight.data *= 3  # As first set, a network says the same whatever it reads.
        found += beam_search(network, padded(sources), 3)
        assert found[-len(sources) :] == [plain_search(network, source, 3) for source in sources]
    assert len({len(pieces) for pieces in found}) > 2


def test_the_papers_network_takes_a_step_and_decodes(monkeypatch):
    monkeypatch.setattr(search, "SLACK", 0)
    torch.manual_seed(0)
    settings = Seq2SeqSettings(vocabulary=50_000, embedding=512, hidden=1000, copying=False, input_feeding=True)
    network = Network(settings, RESERVED + settings.vocabulary)
    source, target = padded([[49_000, BREAK, END]]), padded([[END]])
    loss = network(source, target)
    loss.backward()
    torch.optim.SGD(network.parameters(), lr=0.1).step()
    assert network(source, target) < loss
    assert beam_search(network, source, settings.beam) == [[END]]
