"""Checking a run's or a sweep's folder before anything is written."""

from subaspect.errors import SubaspectError
from subaspect.pipeline.bucket import check_bucket, find_input
from subaspect.pipeline.cluster import check_lasting
from subaspect.storage import Location


def check_folder(folder: Location, corpus: str) -> None:
    """Refuse a mistyped corpus, and a folder that holds the user's files or would be read as part of the corpus."""
    check_lasting(folder)
    if folder.remote:
        check_bucket(folder)
    find_input(corpus)
    inside = f"{folder}/".removeprefix(f"{Location.of(corpus)}/")
    if inside != f"{folder}/" and not inside.startswith((".", "_")):
        raise SubaspectError(f"The run folder {folder} is inside the corpus. Give --out a folder outside it.")
    if not any((folder / name).exists() for name in ("run.json", "stages/store.json", "trials/shared/run.json")):
        results = (".json", ".jsonl", ".html", "best.yaml", "trials.csv")
        taken = [file for file in folder.files() if file.name.endswith(results) and file.name != "lease.json"]
        if taken or any((folder / name).exists() for name in ("model", "plots", "stages", "trials")):
            raise SubaspectError(f"{folder} holds other files, which a run could overwrite. Give --out a new folder.")
