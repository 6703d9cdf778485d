"""How a model is stored: a folder with `model.json` and `weights.safetensors`. Loading one runs no code."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from subaspect.errors import SubaspectError
from subaspect.storage import Location

FORMAT = 1
SHIPPED = Path(__file__).parent / "models"


@dataclass(frozen=True)
class ModelFile:
    """A stored model. `kind` says which class reads it; `config` holds its settings and vocabulary."""

    kind: str
    config: dict[str, Any]
    weights: Mapping[str, np.ndarray]

    def save(self, folder: Location) -> None:
        arrays = {name: np.asarray(array, order="C") for name, array in self.weights.items()}
        (folder / "weights.safetensors").write_bytes(safetensors.numpy.save(arrays))
        (folder / "model.json").write_json({"format": FORMAT, "kind": self.kind, "config": self.config})

    @classmethod
    def load(cls, folder: Location) -> "ModelFile":
        try:
            header = (folder / "model.json").read_json()
            if header["format"] > FORMAT:
                raise SubaspectError(f"{folder} has model format {header['format']}. Upgrade subaspect to read it.")
            weights = safetensors.numpy.load((folder / "weights.safetensors").read_bytes())
            return cls(header["kind"], header["config"], weights)
        except SubaspectError:
            raise
        except (OSError, ValueError, KeyError, TypeError, safetensors.SafetensorError) as error:
            raise SubaspectError(f"The model in {folder} is damaged or incomplete: {error}") from error


def fingerprint(folder: Location) -> str:
    """A hash of a stored model."""
    parts = (folder / name for name in ("model.json", "weights.safetensors"))
    return hashlib.blake2b(b"".join(part.read_bytes() for part in parts), digest_size=10).hexdigest()


def locate(model: str | Path, role: str) -> Location:
    """Find a `role` ("selector", "denoiser", …) given a shipped model's name, a run folder or a model's folder."""
    shipped = {folder.name: folder for folder in sorted((SHIPPED / role).glob("*"))}
    if str(model) in shipped:
        return Location.of(shipped[str(model)])
    given = Location.of(model)
    for folder in (given / "model" / role, given):
        if (folder / "model.json").exists():
            return folder
    names = f"one of {', '.join(shipped)}, or " if shipped else ""
    raise SubaspectError(f"No {role} found at '{model}'. Give {names}the folder of a finished run.")
