import random

import numpy as np
import pytest
import torch

from subaspect.encoder.settings import EncoderSettings
from subaspect.errors import SubaspectError
from subaspect.modelfile import ModelFile
from subaspect.selector.paper import PaperSelector, PaperTask
from subaspect.selector.paper_settings import PaperSettings
from subaspect.storage import Location
from subaspect.training.loop import Training, Worker, fit
from subaspect.training.settings import TrainingSettings
from subaspect.training.stream import Stream
from subaspect.training.task import Split


def split(seed, shards=3, rows=32):
    """Code 001 asks for the first sentence, and 100 for the one with a marked vector."""
    rng = np.random.default_rng(seed)

    def row(id):
        vectors = rng.normal(size=(rng.integers(4, 9), 6)).astype(np.float32)
        marked = int(rng.integers(1, len(vectors)))
        vectors[marked, 0] += 8
        code, oracle = [("001", 0), ("100", marked)][id % 2]
        return {"id": id, "vectors": vectors, "oracle": [oracle], "relabelled_code": code, "marked": marked}

    return Split([[row(shard * rows + n) for n in range(rows)].copy for shard in range(shards)])


def task(architecture="bilstm", **training):
    training = TrainingSettings(**{"epochs": 12, "batch_size": 16, "learning_rate": 0.02} | training)
    return PaperTask(PaperSettings(architecture=architecture, hidden=16, training=training), EncoderSettings())


def started(task):
    task.prepare(split(0))
    return Training(task, split(0), split(1, shards=1), 0, Worker())


@pytest.mark.parametrize("architecture", ["bilstm", "transformer"])
def test_the_papers_selector_learns_to_follow_its_code(architecture, tmp_path):
    fit(task(architecture, epochs=25, patience=25), split(0), split(1, shards=1)).save(Location.of(tmp_path))
    selector = PaperSelector(ModelFile.load(Location.of(tmp_path)))
    rows = list(split(2, shards=1))
    assert np.mean([selector.scores(row["vectors"], "001").argmax() == 0 for row in rows]) > 0.9
    assert np.mean([selector.scores(row["vectors"], "100").argmax() == row["marked"] for row in rows]) > 0.9


def test_resuming_gives_the_weights_of_an_undisturbed_run(tmp_path):
    whole, first = started(task(epochs=3, decay=True)), started(task(epochs=3, decay=True))
    list(whole.epochs())
    next(first.epochs())
    first.began -= 3600
    first.save(Location.of(tmp_path))
    second = started(task(epochs=3, decay=True))
    second.resume(Location.of(tmp_path))
    assert [figures["epoch"] for figures in second.epochs()] == [2, 3]
    assert second.history == whole.history
    torch.testing.assert_close(second.best, whole.best)
    assert second.seconds > 3600
    (tmp_path / "seconds.json").unlink()
    older = started(task(epochs=3, decay=True))
    older.resume(Location.of(tmp_path))
    assert older.history == first.history


def test_the_best_epoch_is_kept_and_patience_ends_the_run():
    scores, weights = iter([1, 5, 2, 3, 9]), []
    training = started(task(patience=2))
    training.task.validate = lambda network, batches: {"score": next(scores)}
    for _ in training.epochs():
        weights.append(training.network.output.bias.item())
    assert len(weights) == len(set(weights)) == 4
    assert training.export().weights["output.bias"].item() == weights[1]


@pytest.mark.parametrize(("shards", "world"), [(1, 2), (3, 2), (9, 2), (13, 3)])
def test_workers_share_out_every_example_once(shards, world):
    streams = [Stream(task(), split(0, shards, rows=5), 4, rank, world) for rank in range(world)]
    ids = [row["id"] for stream in streams for batch in stream.batches(random.Random(0)) for row in batch]
    assert sorted(ids) == list(range(shards * 5))


def test_empty_oracles_are_left_out():
    empty = Split([[row | {"oracle": []} for row in split(0)].copy])
    with pytest.raises(SubaspectError, match="too few usable training rows"):
        fit(task(), empty, split(1))
    with pytest.raises(SubaspectError, match="no usable validation rows"):
        fit(task(), split(1), empty)
