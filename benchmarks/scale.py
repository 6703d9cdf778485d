"""How the jobs grow with the corpus.

python benchmarks/scale.py stages CNNDM         each stage of `run`, on 4,000 and on 38,000 training documents
python benchmarks/scale.py driver               the driver's memory, on 100,000 and on 1,000,000 short documents
python benchmarks/scale.py summarize CNNDM      memory while `news-fast` summarizes 300,000 documents

Time is CPU time of the job's processes, so other work on the machine changes little.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.parquet as pq

FILE_ROWS = 10_000
MB = 2**20


@dataclass
class Sample:
    stage: str
    """The one that the job's record shows as running."""
    done: int
    """Its parts that are done."""
    cpu: float
    driver: int
    workers: int


def watch(record: Path, *arguments: object) -> list[Sample]:
    """Run a command on a Ray of its own, and sample it. `record` is its run.json. Memory is the resident set."""
    command = [sys.executable, "-m", "subaspect", *map(str, arguments)]
    job = psutil.Popen(command, env=os.environ | {"RAY_ADDRESS": "local"}, stdout=subprocess.DEVNULL)
    samples, cpu = [], {}
    while job.poll() is None:
        with suppress(psutil.NoSuchProcess, FileNotFoundError):
            stage, state = list(json.loads(record.read_text())["stages"].items())[-1]
            workers = 0
            for process in job.children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    if process.name().startswith(("ray::MapWorker", "ray::RayTrain")):
                        cpu[process.pid] = sum(process.cpu_times()[:2])
                        workers += process.memory_info().rss
            total = sum(cpu.values()) + sum(job.cpu_times()[:2])
            samples.append(Sample(stage, state["parts_done"], total, job.memory_info().rss, workers))
        time.sleep(1)
    if job.returncode:
        sys.exit(f"The job failed: {' '.join(command)}")
    return samples


def cpu_by_stage(samples: list[Sample]) -> dict[str, float]:
    ends = {sample.stage: sample.cpu for sample in samples}
    return {stage: end - start for (stage, end), start in zip(ends.items(), [0, *ends.values()], strict=False)}


def size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def narrow_encoder(folder: Path) -> Path:
    """The real tokenizer before one narrow layer of random weights. A wider encoder would only hide the rest."""
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    tokenizer.save_pretrained(folder)
    shape = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 32}
    transformers.BertModel(transformers.BertConfig(vocab_size=len(tokenizer), **shape)).save_pretrained(folder)
    return folder


def stages(args: argparse.Namespace, folder: Path) -> None:
    narrow = [
        f"encoder={{model: {narrow_encoder(folder / 'encoder')}, layer: 1}}",
        "selector={kind: paper, paper: {hidden: 16, layers: 1, training: {epochs: 1}}}",
        "denoiser.editor={width: 8, lexrank_share: 0, training: {epochs: 1}}",
        "noise.copies=1",
        # A small run's last stages have one shard, so one worker. Two on a core's two threads would each look slower.
        *(f"resources.{stage}.max_workers=1" for stage in ("label", "summarize", "refine", "score")),
    ]
    rates = []
    for count in args.sizes or (4_000, 38_000):
        run, limits = (
            folder / f"run-{count}",
            f"limit={{train: {count}, validation: {count // 20}, test: {count // 20}}}",
        )
        cpu = cpu_by_stage(
            watch(run / "run.json", "run", "--corpus", args.corpus, "--out", run, "--set", limits, *narrow)
        )
        record = json.loads((run / "run.json").read_text())["stages"]
        rates.append({name: (cpu.get(name, 0), stage["seconds"], stage["rows"]) for name, stage in record.items()})
        print(json.dumps(rates[-1]), file=sys.stderr)
    print("| Stage | Rows | CPU ms a row | Ratio | Worker's ms a row, once started | Ratio |\n" + "|---" * 6 + "|")
    for name, small in rates[0].items():
        large, cells = rates[-1][name], []
        for column in (0, 1):
            before, after = (1000 * figures[column] / figures[2] for figures in (small, large))
            cells += [f"{before:.2f} → {after:.2f}", f"{after / before:.2f}"] if before else ["", ""]
        print(f"| {name} | {small[2]:,} → {large[2]:,} | {' | '.join(cells)} |")


def write_corpus(folder: Path, rows: Iterator[dict[str, object]], count: int) -> Path:
    folder.mkdir()
    for start in range(0, count, FILE_ROWS):
        part = [row | {"id": str(start + n)} for n, row in enumerate(islice(rows, min(FILE_ROWS, count - start)))]
        pq.write_table(pa.Table.from_pylist(part), folder / f"{start:09}.parquet", row_group_size=1000)
    return folder


def check_rows(out: Path, count: int) -> None:
    ids = pq.read_table(out, columns=["id"])["id"]
    if not len(ids) == len(ids.unique()) == count:
        sys.exit(f"{out} has {len(ids):,} rows and {len(ids.unique()):,} ids, not {count:,}.")


def driver(args: argparse.Namespace, folder: Path) -> None:
    def rows() -> Iterator[dict[str, object]]:
        draw = random.Random(0)
        while True:
            sentences = [f"Ferry {draw.randrange(10**6)} left port {draw.randrange(100)}." for _ in range(3)]
            yield {"article": sentences, "highlights": sentences[:2]}

    peaks = []
    for count in args.sizes or (100_000, 1_000_000):
        corpus, out = write_corpus(folder / f"in-{count}", rows(), count), folder / f"out-{count}"
        noise = ["noise", corpus, "--ray", "--out", out, "--set", "noise.kind=repeat", "noise.copies=1"]
        samples = watch(out / "_work" / "run.json", *noise)
        check_rows(out, count)
        peaks.append(max(sample.driver for sample in samples))
        print(f"{count:,} documents: the driver's peak is {peaks[-1] / MB:.0f} MB, {peaks[-1] / peaks[0]:.2f} times")


def summarize(args: argparse.Namespace, folder: Path) -> None:
    count = args.sizes[0] if args.sizes else 300_000
    articles = pq.read_table(Path(args.corpus) / "train", columns=["article"])
    rows = (row for batch in cycle(articles.to_batches(1000)) for row in batch.to_pylist())
    corpus, out = write_corpus(folder / "in", rows, count), folder / "out"
    del articles, rows
    samples = watch(out / "_work" / "run.json", "summarize", corpus, "--model", "news-fast", "--ray", "--out", out)
    check_rows(out, count)
    working = [sample for sample in samples if sample.stage == "summarize" and sample.done]
    print("| Fifth of the stage | Driver's peak, MB | Workers' peak, MB |\n|---|---|---|")
    for fifth in range(5):
        part = working[fifth * len(working) // 5 : (fifth + 1) * len(working) // 5]
        print(f"| {fifth + 1} | {max(s.driver for s in part) / MB:.0f} | {max(s.workers for s in part) / MB:.0f} |")
    print("CPU ms a document:", {stage: round(1000 * cpu / count, 2) for stage, cpu in cpu_by_stage(samples).items()})
    cache = size(out / "_work")
    print(f"Bytes a document: {cache / count:.0f} in the cache, {(size(out) - cache) / count:.0f} in the output")


def main() -> None:
    benchmarks = {benchmark.__name__: benchmark for benchmark in (stages, driver, summarize)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("corpus", nargs="?", help="Folders train, validation and test of Parquet files.")
    parser.add_argument("--sizes", type=int, nargs="+", metavar="N", help="Other numbers of documents.")
    args = parser.parse_args()
    if args.benchmark != "driver" and not args.corpus:
        parser.error(f"{args.benchmark} needs a corpus")
    with tempfile.TemporaryDirectory() as folder:
        benchmarks[args.benchmark](args, Path(folder))


if __name__ == "__main__":
    main()
