"""Blind rating sheets in seeded random order (Liu et al., sections III-B and VI-D)."""

import csv
import heapq
import io
from collections import defaultdict
from collections.abc import Iterable, Iterator
from string import ascii_uppercase
from typing import Any

from subaspect.errors import SubaspectError
from subaspect.hashing import digest, seeded
from subaspect.human.sheets import read_table
from subaspect.metrics.export import inert
from subaspect.metrics.join import Item, Join
from subaspect.storage import Location

FORMAT = 1
MAX_RATERS = 1000
_MAX_CELL = 32_000  # Excel's cells hold 32,767 characters.
_INSTRUCTIONS = {
    "best-worst": (
        "Each row has a text and several summaries of it. Judge how informative and coherent each summary is.\n"
        "Type the letter of the best one under `best`, and the letter of the worst one under `worst`.\n"
    ),
    "questions": (
        "Each row has a summary and a question. From the summary alone, type a short answer under `answer`.\n"
        "If the summary does not say, type a question mark.\n"
        "If the sheet turns an answer such as 3-1 into a date, type it again with an apostrophe in front.\n"
    ),
}
_KEEP = "Leave the other columns as they are. Save the sheet as .xlsx, or as CSV in UTF-8.\n"

Rated = tuple[dict[str, str], dict[str, Any]]
"""A row of a sheet, and what the key says about it."""


def export_best_worst(join: Join, folder: Location, raters: int | None, documents: int, seed: int) -> int:
    """Every rater sees every document, with the documents and the summaries in an order of their own."""
    if not 2 <= len(join.systems) <= len(ascii_uppercase):
        raise SubaspectError(f"Best-worst scaling compares 2 to 26 systems, not {len(join.systems)}.")
    items = _sample(join, documents, seed)

    def sheet(rater: int) -> Iterator[Rated]:
        random = seeded("sheet", seed, rater)
        for item in random.sample(items, len(items)):
            order = dict(zip(ascii_uppercase, random.sample(join.systems, len(join.systems)), strict=False))
            row = (
                {"document": _text(item["sentences"])} if item["sentences"] else {"reference": _text(item["reference"])}
            )
            row |= {f"summary {letter}": _text(item["outputs"][name]["summary"]) for letter, name in order.items()}
            yield row | {"best": "", "worst": ""}, {"id": item["id"], "systems": order}

    return _write(folder, "best-worst", join.systems, [list(sheet(rater)) for rater in range(raters or 5)], seed)


def export_questions(
    join: Join, file: Location, encoding: str, folder: Location, raters: int | None, documents: int, seed: int
) -> int:
    """Every rater sees one summary of each document, as a second would give answers away. The reference is one."""
    if "reference" in join.systems:
        raise SubaspectError("The name `reference` is kept for the references. Give that system another.")
    systems = [*join.systems, "reference"]
    raters = raters or 2 * len(systems)
    if raters < len(systems):
        raise SubaspectError(f"These systems and the references need at least {len(systems)} raters.")
    questions = _questions(file, encoding)
    asked = [item for item in join if item["id"] in questions]
    if unknown := questions.keys() - {item["id"] for item in asked}:
        raise SubaspectError(f"{file} has a question on the id {min(unknown)!r}, but no reference has it.")
    items = _sample(asked, documents, seed)

    def sheet(rater: int) -> Iterator[Rated]:
        for number, item in seeded("sheet", seed, rater).sample(list(enumerate(items)), len(items)):
            system = systems[(rater + number) % len(systems)]  # A Latin square.
            summary = item["reference"] if system == "reference" else item["outputs"][system]["summary"]
            for question in questions[item["id"]]:
                row = {"summary": _text(summary), "question": question["question"], "answer": ""}
                yield row, {"id": item["id"], "system": system, **question}

    return _write(folder, "questions", systems, [list(sheet(rater)) for rater in range(raters)], seed)


def _questions(file: Location, encoding: str) -> dict[str, list[dict[str, str]]]:
    questions = defaultdict(list)
    for place, row in read_table(file, encoding, ["id", "question", "answer"]):
        if not (row["id"] and row["question"] and row["answer"].strip("| ")):
            raise SubaspectError(f"{place} needs an id, a question and an answer.")
        questions[row["id"]].append({name: row.get(name, "") for name in ("question", "answer", "kind")})
    if not questions:
        raise SubaspectError(f"{file} has no questions.")
    return dict(questions)


def _sample(items: Iterable[Item], count: int, seed: int) -> list[Item]:
    return heapq.nsmallest(count, items, key=lambda item: digest("sample", seed, item["id"]))


def _text(text: str | list[str]) -> str:
    """Every system's text is laid out alike, so that its form does not give it away."""
    return " ".join((text if isinstance(text, str) else " ".join(text)).split())


def _write(folder: Location, task: str, systems: list[str], sheets: list[list[Rated]], seed: int) -> int:
    if folder.exists() and (not folder.is_dir() or folder.files(recursive=True)):
        raise SubaspectError(f"{folder} is not empty, and may hold answers. Name a new folder.")
    items = {}
    for rater, sheet in enumerate(sheets, 1):
        text = io.StringIO()
        writer = csv.DictWriter(text, ["item", *dict.fromkeys(name for row, _ in sheet for name in row)])
        writer.writeheader()
        for number, (row, secret) in enumerate(sheet):
            # The item identifies the row whatever its file is called. Its letter stops Excel from reading a number.
            item = "i" + digest(seed, rater, number, row)[:10]
            items[item] = {"rater": rater, **secret}
            writer.writerow({"item": item} | {name: _cell(value, folder) for name, value in row.items()})
        # The byte-order mark is how Excel knows UTF-8.
        (folder / "sheets" / f"rater-{rater}.csv").write_bytes(text.getvalue().encode("utf-8-sig", "replace"))
    (folder / "sheets" / "instructions.txt").write_bytes((_INSTRUCTIONS[task] + _KEEP).encode())
    (folder / "key.json").write_json({"format": FORMAT, "task": task, "seed": seed, "systems": systems, "items": items})
    return len(sheets)


def _cell(text: str, folder: Location) -> str:
    if len(text) <= _MAX_CELL:
        return inert(text)
    name = f"text-{digest(text)[:8]}.txt"
    (folder / "sheets" / name).write_bytes(text.encode(errors="replace"))
    return f"Too long for a cell: open {name}."
