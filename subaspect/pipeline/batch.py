"""Taking a user's files through a few stages to an output: on Ray, or, for a small input, in this process."""

import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import islice

import pyarrow as pa
import pyarrow.parquet as pq

from subaspect import devices
from subaspect.config import Settings
from subaspect.corpus import reader
from subaspect.corpus.columns import References
from subaspect.corpus.document import Document, Rejected
from subaspect.corpus.script import warn_if_not_latin
from subaspect.pipeline.cluster import is_submitted
from subaspect.pipeline.job import Job
from subaspect.pipeline.lease import lease
from subaspect.pipeline.output import Layout, Output, WriteParts
from subaspect.pipeline.progress import progress
from subaspect.pipeline.settings import Workers
from subaspect.pipeline.shards import Row, Shard, join, json_lines
from subaspect.pipeline.stages.read import document_rows, read_input
from subaspect.pipeline.work import Stage
from subaspect.storage import Location

log = logging.getLogger("subaspect")
_SMALL_BYTES = 20_000_000
_SMALL_BYTES_FOR_A_NETWORK = 300_000
_FEW_SHARDS = 16
"""The driver writes so many sooner than a pool of workers starts."""


@dataclass(frozen=True)
class Batch:
    settings: Settings
    references: References
    stages: Sequence[tuple[Stage, Workers]]
    layout: Layout
    limit: int | None = None

    def is_worth_ray(self, files: Sequence[Location]) -> bool:
        """Whether the input is big or remote, or this runs on a cluster."""
        if is_submitted() or os.environ.get("RAY_ADDRESS", "local") != "local" or any(file.remote for file in files):
            return True
        small = _SMALL_BYTES_FOR_A_NETWORK if any(stage.neural for stage, _ in self.stages) else _SMALL_BYTES
        return sum(file.info().size for file in files) > small

    def on_ray(self, files: Sequence[Location], output: Output) -> None:
        job = Job(output.work, self.settings)
        with lease(output.work / "lease.json"):
            try:
                shards = read_input(job, files, self.references, self.limit)
                for stage, workers in self.stages:
                    shards = job.map(stage, shards, workers)
            finally:
                job.write_rejected(output.rejected)
            count = self._write(job, shards, output)
        log.info("Wrote %s rows to %s", f"{count:,}", output.target)

    def _write(self, job: Job, shards: Sequence[Shard], output: Output) -> int:
        texts = (shard.parts["read"].file for shard in shards if self.settings.corpus.keep)
        schemas = (pq.read_schema(file.path, filesystem=file.filesystem) for file in texts)
        if output.is_file or len(shards) <= _FEW_SHARDS:
            return output.write((shard.load() for shard in shards), self.layout, schemas, alone=True)
        work = WriteParts(self.layout, self.layout.schema(schemas))
        with output.parts() as names:
            items = [work.item(shard, file) for shard, file in zip(shards, names, strict=False)]
            work.forget_changed(items, job.store, output.target)
            return sum(mark["rows"] for mark in job.complete(work, items, self.settings.resources.read))

    def here(self, documents: Iterator[tuple[str, Document | Rejected]], output: Output | None) -> list[Row]:
        """Write the same rows as `on_ray` or, without an output, return them. Each document comes with its file."""
        rejected: list[tuple[str, Rejected]] = []
        try:
            batches, schemas = self._process(documents, rejected)
            first = rejected[0][1] if rejected else None
            reader.check_rejected(sum(map(len, batches)), len(rejected), first, self.settings.corpus)
        finally:
            if output:
                _keep_rejected(rejected, output.rejected)
        if output:
            log.info("Wrote %s rows to %s", f"{output.write(batches, self.layout, schemas):,}", output.target)
            return []
        for _, row in rejected:
            log.warning("Rejected %s, %s: %s", row.file, row.place, row.reason)
        return [row for batch in batches for row in self.layout.rows(batch)]

    def _process(
        self, documents: Iterator[tuple[str, Document | Rejected]], rejected: list[tuple[str, Rejected]]
    ) -> tuple[list[list[Row]], list[pa.Schema]]:
        def usable() -> Iterator[tuple[str, Document]]:
            for file, row in documents:
                if isinstance(row, Rejected):
                    rejected.append(("read", row))
                else:
                    warn_if_not_latin(row.sentences)
                    yield file, row

        # A small input is read whole, so that a fault in it shows before any model loads.
        read, size = list(islice(usable(), self.limit)), self.settings.shard_rows
        shards = [document_rows(read[start : start + size]) for start in range(0, len(read), size)]
        batches = [rows for rows, _ in shards]
        for stage, workers in self.stages if read else ():
            if stage.neural:
                stage.device = devices.resolve(workers.device)
                if workers.device == "auto":
                    log.info("%s: device auto chose %s", stage.name, stage.device)
            stage.setup()
            with progress(stage.name) as show:
                for number, rows in enumerate(batches):
                    added, failed = stage.apply(rows)
                    batches[number] = join(rows, added)
                    rejected += [(stage.name, row) for row in failed]
                    show((number + 1) / len(batches))
        return batches, [schema for _, schema in shards]


def _keep_rejected(rejected: list[tuple[str, Rejected]], file: Location) -> None:
    if rejected:
        file.write_bytes(json_lines({"stage": stage, **asdict(row)} for stage, row in rejected))
        log.warning("%s rejected row(s) are in %s", f"{len(rejected):,}", file)
    else:
        file.delete()
