"""Writes the table in docs/settings.md from the settings' own descriptions."""

import json
from collections.abc import Iterator
from pathlib import Path

from subaspect.config import Settings
from subaspect.pipeline.settings import Workers
from subaspect.section import Section
from subaspect.training.settings import TrainingSettings

PAGE = Path(__file__).parents[1] / "docs" / "settings.md"
HEADER = "| Key | Default | Meaning |\n|---|---|---|\n"
SHARED = {TrainingSettings: "….training", Workers: "resources.…"}


def rows(section: Section, prefix: str = "") -> Iterator[str]:
    for name, field in type(section).model_fields.items():
        key, value = prefix + (field.alias or name), getattr(section, name)
        if type(value) in SHARED:
            changed = json.dumps(value.model_dump(exclude_defaults=True)).replace('"', "")
            yield f"| `{key}` | `{changed}` | See `{SHARED[type(value)]}` |\n"
        elif isinstance(value, Section):
            yield from rows(value, f"{key}.")
        else:
            yield f"| `{key}` | `{json.dumps(value).replace(chr(34), '')}` | {field.description} |\n"


def page() -> str:
    shared = (row for kind, prefix in SHARED.items() for row in rows(kind(), f"{prefix}."))
    return PAGE.read_text("utf-8").partition(HEADER)[0] + HEADER + "".join([*rows(Settings()), *shared])


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
