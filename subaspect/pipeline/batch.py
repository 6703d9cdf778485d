"""Taking a user's files through a few stages to an output: on Ray, or, for a small input, in this process."""

import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import islice

import pyarrow as pa
import pyarrow.parquet as pq

from subaspect.config import Settings
from subaspect.corpus import reader
from subaspect.corpus.columns import References
from subaspect.corpus.document import Document, Rejected
from subaspect.pipeline.job import Job
from subaspect.pipeline.lease import lease
from subaspect.pipeline.output import Layout, Output
from subaspect.pipeline.settings import Workers
from subaspect.pipeline.shards import Row, join, json_lines
from subaspect.pipeline.stages.read import document_rows, read_input
from subaspect.pipeline.work import Stage
from subaspect.storage import Location

log = logging.getLogger("subaspect")
SMALL_BYTES = 20_000_000


def is_large(files: Sequence[Location]) -> bool:
    """Whether an input is worth Ray: it is big, or remote, or this is a job on a cluster."""
    submitted = "RAY_JOB_CONFIG_JSON_ENV_VAR" in os.environ or os.environ.get("RAY_ADDRESS", "local") != "local"
    return submitted or any(file.remote for file in files) or sum(file.info().size for file in files) > SMALL_BYTES


@dataclass(frozen=True)
class Batch:
    settings: Settings
    references: References
    stages: Sequence[tuple[Stage, Workers]]
    layout: Layout
    limit: int | None = None

    def on_ray(self, files: Sequence[Location], output: Output) -> None:
        job = Job(output.work, self.settings)
        with lease(output.work / "lease.json"):
            try:
                shards = read_input(job, files, self.references, self.limit)
                for stage, workers in self.stages:
                    shards = job.map(stage, shards, workers)
            finally:
                job.write_rejected(output.rejected)
            texts = (shard.parts["read"].file for shard in shards)
            schemas = (pq.read_schema(file.path, filesystem=file.filesystem) for file in texts)
            count = output.write((shard.load() for shard in shards), self.layout, schemas)
        log.info("Wrote %s rows to %s", f"{count:,}", output.target)

    def here(self, documents: Iterator[tuple[str, Document | Rejected]], output: Output | None) -> list[Row]:
        """The same rows as `on_ray` gives, from documents that each come with their file's name."""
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
        else:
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
                    yield file, row

        # A small input is read whole, so that a fault in it shows before any model loads.
        read, size = list(islice(usable(), self.limit)), self.settings.shard_rows
        shards = [document_rows(read[start : start + size]) for start in range(0, len(read), size)]
        batches = [rows for rows, _ in shards]
        for stage, workers in self.stages if read else ():
            stage.device = workers.device
            stage.setup()
            for number, rows in enumerate(batches):
                added, failed = stage.apply(rows)
                batches[number] = join(rows, added)
                rejected += [(stage.name, row) for row in failed]
        return batches, [schema for _, schema in shards]


def _keep_rejected(rejected: list[tuple[str, Rejected]], file: Location) -> None:
    if rejected:
        file.write_bytes(json_lines({"stage": stage, **asdict(row)} for stage, row in rejected))
        log.warning("%s rejected row(s) are in %s", f"{len(rejected):,}", file)
    else:
        file.delete()
