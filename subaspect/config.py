"""All settings as one typed class, read from a preset, a YAML file and `key=value` pairs, in that order."""

import difflib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import Field, NonNegativeInt, PositiveInt, ValidationError

from subaspect.corpus.settings import CorpusSettings
from subaspect.denoiser.noise_settings import NoiseSettings
from subaspect.denoiser.settings import DenoiserSettings
from subaspect.encoder.settings import EncoderSettings
from subaspect.errors import SubaspectError
from subaspect.labels.settings import LabelSettings, RelabelSettings
from subaspect.pipeline.settings import ResourceSettings
from subaspect.section import Section
from subaspect.selector.settings import SelectorSettings
from subaspect.storage import Location

PRESETS = {file.stem: file for file in sorted((Path(__file__).parent / "presets").glob("*.yaml"))}
_Section = TypeVar("_Section", bound=Section)


class Limits(Section):
    train: PositiveInt | None = Field(None, description="Use only the first N training documents.")
    validation: PositiveInt | None = Field(None, description="Use only the first N validation documents.")
    test: PositiveInt | None = Field(None, description="Use only the first N test documents.")


class Experiments(Section):
    architectures: bool = Field(False, description="Train the paper's selector as a BiLSTM and as a Transformer.")
    shuffled: bool = Field(False, description="Summarize the test documents with their sentences shuffled.")
    lengths: bool = Field(False, description="Refine LexRank's and the selector's summaries of 2 to 6 sentences.")
    corpus: str | None = Field(None, description="Another corpus to summarize with the trained selector.")
    corpus_sentences: PositiveInt = Field(3, description="Sentences in each summary of that corpus.")


class Settings(Section):
    seed: NonNegativeInt = Field(0, lt=2**32, description="With a document's id, the source of all randomness.")
    shard_rows: PositiveInt = Field(256, description="Documents in a shard, the unit of work and of resuming.")
    sentences: PositiveInt | None = Field(
        None, description="Sentences in a run's summaries. By default the set selector chooses; the paper's takes 3."
    )
    limit: Limits = Limits()
    corpus: CorpusSettings = CorpusSettings()
    encoder: EncoderSettings = EncoderSettings()
    labels: LabelSettings = LabelSettings()
    relabel: RelabelSettings = RelabelSettings()
    selector: SelectorSettings = SelectorSettings()
    noise: NoiseSettings = NoiseSettings()
    denoiser: DenoiserSettings = DenoiserSettings()
    experiments: Experiments = Experiments()
    resources: ResourceSettings = ResourceSettings()

    @classmethod
    def load(
        cls,
        preset: str = "small",
        file: str | Path | None = None,
        pairs: Sequence[str] = (),
        defaults: Mapping[str, Any] | None = None,
    ) -> "Settings":
        """`defaults` go on top of the preset, and under the file."""
        if preset not in PRESETS:
            raise SubaspectError(f"There is no preset '{preset}'. Choose from {', '.join(PRESETS)}.")
        chosen = read_yaml(file) if file else {}
        return cls().updated(read_yaml(PRESETS[preset]), defaults or {}, chosen, *map(_pair, pairs))

    def updated(self, *changes: Mapping[str, Any]) -> "Settings":
        """A copy with changes, whose keys may be nested or dotted."""
        values = self.model_dump()
        known = dict(flattened(self))
        for change in changes:
            for key, value in _leaves(change, known):
                *groups, name = key.split(".")
                section = values
                for group in groups:
                    section = section[group]
                section[name] = value
        return validated(Settings, values, "Bad settings.")


def validated(kind: type[_Section], values: Mapping[str, Any], complaint: str) -> _Section:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}".removeprefix(": ") for fault in error.errors())
        raise SubaspectError(f"{complaint} " + "; ".join(faults).replace("Value error, ", "")) from None


def flattened(section: Section, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Every setting's dotted key and value."""
    for name, field in type(section).model_fields.items():
        key, value = prefix + (field.alias or name), getattr(section, name)
        yield from flattened(value, f"{key}.") if isinstance(value, Section) else [(key, value)]


def read_yaml(file: str | Path) -> dict[str, Any]:
    try:
        content = yaml.safe_load(Location.of(file).read_bytes())
    except (OSError, yaml.YAMLError, RecursionError) as error:
        raise SubaspectError(f"Cannot read the settings in {file}: {error}") from None
    if not isinstance(content, dict | None):
        raise SubaspectError(f"{file} must hold settings as `key: value` lines.")
    return content or {}


def _pair(pair: str) -> dict[str, Any]:
    key, equals, text = pair.partition("=")
    if not equals:
        raise SubaspectError(f"--set takes key=value, not '{pair}'.")
    try:
        return {key.strip(): yaml.safe_load(text)}
    except yaml.YAMLError:
        return {key.strip(): text}


def _leaves(change: Mapping[str, Any], known: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in change.items():
        key = f"{prefix}{name}"
        if key in known or isinstance(known.get(key.rpartition(".")[0]), dict):
            yield key, value
        elif not any(other.startswith(f"{key}.") for other in known):
            alike = [other for other in known if other.endswith(f".{key}")] or difflib.get_close_matches(key, known, 1)
            raise SubaspectError(f"Unknown setting '{key}'." + (f" Did you mean '{alike[0]}'?" if alike else ""))
        elif isinstance(value, Mapping | None):
            yield from _leaves(value or {}, known, f"{key}.")
        else:
            raise SubaspectError(f"'{key}' is a group of settings. Name one of them.")
