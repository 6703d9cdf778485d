"""Table 1 of Nikolov et al., from the small encoder-decoder trained on each kind of noise.

    python benchmarks/denoising_paper.py CNN_DAILYMAIL SYSTEMS.parquet WORK_FOLDER

SYSTEMS.parquet has `id`, `highlights` and `rnn`, the last two as lists of sentences. Each model and each set of
outputs is kept in WORK_FOLDER under a hash of what it was made from, so a stopped run goes on where it was.
"""

import argparse
import sys
import time
from collections.abc import Callable
from itertools import islice

import pyarrow.parquet
import torch

from subaspect.corpus.document import Document
from subaspect.corpus.files import find_splits
from subaspect.corpus.reader import read_all
from subaspect.corpus.settings import CorpusSettings
from subaspect.denoiser.alignment import align
from subaspect.denoiser.noise import add_noise, closest
from subaspect.denoiser.noise_settings import NoiseSettings
from subaspect.denoiser.overlap import drop_overlapping
from subaspect.denoiser.paraphraser import ParaphraserTask, load_paraphraser
from subaspect.denoiser.seq2seq.model import Seq2Seq
from subaspect.denoiser.seq2seq.settings import Seq2SeqSettings
from subaspect.denoiser.seq2seq.task import Seq2SeqTask
from subaspect.hashing import digest
from subaspect.metrics.measures import MEASURES, measure
from subaspect.metrics.rouge import lcs_length, tokens
from subaspect.metrics.table import Tally
from subaspect.modelfile import ModelFile
from subaspect.storage import Location
from subaspect.training.loop import fit
from subaspect.training.task import Row, Split

DOCUMENTS = {"paraphraser": 10_000, "repeat": 4_000, "replace": 16_000, "extra": 38_000, "mixture": 12_000}
KINDS = ("repeat", "replace", "extra", "mixture")
VALIDATION_DOCUMENTS = 100
LEAST_RECALL = 0.5
COLUMNS = ("rouge1", "rouge2", "rougeL", "repeat_rate", "sentences", "tokens", "summaries_unchanged")

# For the same work, one pass over one noisy copy sees the most documents. The limit lets an article be read whole.
SETTINGS = Seq2SeqSettings(max_pieces=4096, training=Seq2SeqSettings().training.model_copy(update={"epochs": 1}))


class Experiment:
    def __init__(self, corpus: str, folder: Location, scale: float) -> None:
        self.corpus, self.folder = corpus, folder
        self.documents = {name: round(scale * count) for name, count in DOCUMENTS.items()}

    def rows(self, split: str, count: int) -> list[Row]:
        parts = find_splits(self.corpus) or sys.exit("The corpus needs train, validation and test parts.")
        documents = (row for row in read_all(parts[split], CorpusSettings(), "required") if isinstance(row, Document))
        return [{"id": d.id, "sentences": d.sentences, "reference": d.reference} for d in islice(documents, count)]

    def key(self, name: str) -> str:
        sizes = self.documents[name], self.documents["paraphraser"]
        return f"{name}-{digest(self.corpus, sizes, SETTINGS.model_dump())}"

    def train(self, name: str, task: Seq2SeqTask, prepare: Callable[[list[Row]], list[Row]]) -> ModelFile:
        folder = self.folder / self.key(name)
        if not (folder / "model.json").exists():
            train = prepare(self.rows("train", self.documents[name]))
            validation = prepare(self.rows("validation", VALIDATION_DOCUMENTS))
            started = time.process_time()
            fit(task, Split([lambda: train]), Split([lambda: validation]), on_epoch=log).save(folder)
            log(f"{name}: trained on {len(train)} documents in {time.process_time() - started:.0f} s of CPU")
        return ModelFile.load(folder)

    def paraphraser(self) -> ModelFile:
        return self.train("paraphraser", ParaphraserTask(SETTINGS), lambda rows: [with_matches(row) for row in rows])

    def denoiser(self, kind: str) -> ModelFile:
        def noisy(rows: list[Row]) -> list[Row]:
            paraphrase = load_paraphraser(self.paraphraser()) if kind in ("extra", "mixture") else None
            return add_noise(rows, NoiseSettings(kind=kind, copies=1), 0, paraphrase)

        return self.train(kind, Seq2SeqTask(SETTINGS), noisy)

    def rewrite(self, kind: str, texts: dict[str, list[str]]) -> dict[str, list[str]]:
        file = self.folder / self.key(kind) / "outputs.json"
        known = file.read_json() if file.exists() else {}
        missing = {key: text for text in texts.values() if (key := digest(text)) not in known}
        if missing:
            model = Seq2Seq(self.denoiser(kind))
            started = time.process_time()
            known.update(zip(missing, model.rewrite(list(missing.values())), strict=True))
            log(f"{kind}: rewrote {len(missing)} texts in {time.process_time() - started:.0f} s of CPU")
            file.write_json(known)
        return {id: known[digest(text)] for id, text in texts.items()}

    def table(self, title: str, rows: list[Row], column: str, reference: str, kinds: tuple[str, ...]) -> None:
        """Print the references, `column` as it is, and `column` after each denoiser."""
        texts = {row["id"]: row[column] for row in rows}
        outputs = {kind: self.rewrite(kind, texts) for kind in kinds}

        def statistics(row: Row) -> dict[str, dict[str, float]]:
            given = row[column]
            edits = {"overlap": drop_overlapping(given)}
            edits |= {kind: align(given, outputs[kind][row["id"]]) for kind in kinds}
            summaries = {"overlap": [edit.text for edit in edits["overlap"] if edit.action != "deleted"]}
            summaries |= {kind: outputs[kind][row["id"]] for kind in kinds}
            return {"human": measure(row[reference], None), "none": measure(given, row[reference])} | {
                name: measure(summaries[name], row[reference], edits=[edit.action for edit in edits[name]])
                for name in edits
            }

        tally = Tally()
        tally.add((row["id"], statistics(row)) for row in rows)
        print(f"\n{title}, {len(rows)} rows\n")
        print("| Denoiser | Documents |", " | ".join(MEASURES[key].label for key in COLUMNS), "| ROUGE-L gain, 95% |")
        print("|---" * (len(COLUMNS) + 3) + "|")
        for name, cells in tally.table(baseline="none")["systems"].items():
            means = [f"{cells[key]['mean']:.2f}" if key in cells else "" for key in COLUMNS]
            gain = cells.get("rougeL", {})
            interval = "{difference_low:+.2f} to {difference_high:+.2f}".format(**gain) if "p" in gain else ""
            print(f"| {name} | {self.documents.get(name, '')} | {' | '.join(means)} | {interval} |", flush=True)


def with_matches(row: Row) -> Row:
    """ROUGE-L recall stands in for the BERTScore oracle, which would take two cores hours."""
    matches = []
    for sentence, match in zip(row["reference"], closest(row["sentences"], row["reference"]), strict=True):
        target = tokens(sentence)
        kept = lcs_length(target, tokens(row["sentences"][match])) >= LEAST_RECALL * len(target)
        matches.append(match if kept else -1)
    return row | {"matches": matches}


def log(message: object) -> None:
    print(message, file=sys.stderr, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("systems")
    parser.add_argument("folder", type=Location.of)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies every model's training documents")
    parser.add_argument("--rows", type=int, default=2000, help="held-out rows to score")
    parser.add_argument("--whole-file", action="store_true", help="also score the repeat model on every row")
    parser.add_argument("--articles", type=int, default=50, help="test articles to denoise whole")
    args = parser.parse_args()
    torch.set_num_threads(1)

    experiment = Experiment(args.corpus, args.folder, args.scale)
    # Ids are hashes, so their order is a random one. Those that start with 0 were used to choose the settings.
    systems = sorted(pyarrow.parquet.read_table(args.systems).to_pylist(), key=lambda row: row["id"])
    held_out = [row for row in systems if not row["id"].startswith("0")]
    experiment.table("RNN, held out", held_out[: args.rows], "rnn", "highlights", KINDS)
    experiment.table("Whole articles", experiment.rows("test", args.articles), "sentences", "reference", ("mixture",))
    if args.whole_file:
        experiment.table("RNN, the whole file", systems, "rnn", "highlights", ("repeat",))


if __name__ == "__main__":
    main()
