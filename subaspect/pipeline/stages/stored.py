"""A stored model, as a stage refers to it."""

from dataclasses import dataclass

from subaspect.modelfile import SHIPPED, ModelFile, fingerprint, locate
from subaspect.storage import Location


@dataclass(frozen=True)
class Stored:
    name: str
    """What any worker can load it by: a shipped model's name, or an absolute location."""
    stamp: str
    neural: bool

    @classmethod
    def find(cls, given: str | Location, role: str) -> "Stored":
        if (given, role) == ("overlap", "denoiser"):
            return cls("overlap", "overlap", neural=False)
        folder = locate(str(given), role)
        model = ModelFile.load(folder)
        name = folder.name if folder.parent == Location.of(SHIPPED / role) else folder.uri
        return cls(name, fingerprint(folder), model.kind == "seq2seq" or bool(model.config.get("encoder")))
