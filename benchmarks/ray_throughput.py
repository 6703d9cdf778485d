"""The encode stage through Ray against as many bare processes, and against one actor, once each has started.

python benchmarks/ray_throughput.py CNNDM/validation --rows 96
"""

import argparse
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing.synchronize import Barrier

from corpora import add_corpus

from subaspect.config import Settings
from subaspect.corpus import files
from subaspect.encoder.settings import EncoderSettings
from subaspect.pipeline.cluster import disconnect
from subaspect.pipeline.job import Job
from subaspect.pipeline.shards import Row, Shard
from subaspect.pipeline.stages.encode import Encode
from subaspect.pipeline.stages.read import read_input
from subaspect.storage import Location

Span = tuple[float, float]


@cache
def encoder(settings: EncoderSettings):
    from subaspect.encoder.encoder import Encoder

    return Encoder(settings, "cpu", threads=1)


def start(settings: EncoderSettings, ready: Barrier) -> None:
    encoder(settings)
    ready.wait()


def encode(settings: EncoderSettings, rows: list[Row]) -> Span:
    began = time.time()
    encoder(settings).encode([row["sentences"] for row in rows], [row["reference"] for row in rows])
    return began, time.time()


def bare(settings: EncoderSettings, shards: list[list[Row]], workers: int) -> list[Span]:
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(workers, context, start, (settings, context.Barrier(workers))) as pool:
        return list(pool.map(encode, [settings] * len(shards), shards))


def through_ray(job: Job, shards: list[Shard]) -> list[Span]:
    parts = [
        shard.parts["encode"] for shard in job.map(Encode(job.settings.encoder), shards, job.settings.resources.encode)
    ]
    ends = [part.file.info().mtime_ns / 1e9 for part in parts]
    marks = job.store.marks("encode", [part.key for part in parts])
    return [(end - marks[part.key]["seconds"], end) for end, part in zip(ends, parts, strict=True)]


def rate(documents: int, spans: list[Span], workers: int) -> float:
    """Documents a second over the mean of the workers' times from first start to last end, gaps included."""
    starts, ends = (sorted(times) for times in zip(*spans, strict=True))
    return documents * workers / (sum(ends[-workers:]) - sum(starts[:workers]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_corpus(parser, rows=96)
    parser.add_argument("--preset", default="paper")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--shard-rows", type=int, default=12)
    args = parser.parse_args()
    settings = Settings.load(args.preset).updated({"shard_rows": args.shard_rows})

    on_ray = {}
    for workers in {1, args.workers}:
        pool = {"min_workers": workers, "max_workers": workers, "device": "cpu"}
        with tempfile.TemporaryDirectory() as folder:
            job = Job(Location.of(folder), settings.updated({"resources.encode": pool}))
            shards = read_input(job, files.find(args.corpus), "required", args.rows)
            rows = [shard.load() for shard in shards]
            documents = sum(map(len, rows))
            on_ray[workers] = rate(documents, through_ray(job, shards), workers)
    disconnect()
    alone, pooled = rate(documents, bare(settings.encoder, rows, args.workers), args.workers), on_ray[args.workers]
    print(f"{documents} documents, {args.workers} worker(s)")
    print(f"bare processes {alone:.3f} documents/s; Ray {pooled:.3f} documents/s, {pooled / alone:.0%}")
    print(f"one actor {on_ray[1]:.3f} documents/s; {args.workers} give {pooled / on_ray[1]:.2f} times that")


if __name__ == "__main__":
    main()
