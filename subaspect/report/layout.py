"""What a page is made of, and the page itself."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, field

import jinja2


@dataclass(frozen=True)
class Cell:
    """A figure with a remark in smaller type."""

    text: str
    remark: str = ""


@dataclass(frozen=True)
class Grid:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]
    prose: bool = False
    """Whether the cells hold text that may wrap, rather than figures."""


@dataclass(frozen=True)
class Plot:
    name: str
    title: str
    svg: bytes

    @property
    def uri(self) -> str:
        return "data:image/svg+xml;base64," + base64.b64encode(self.svg).decode()


@dataclass(frozen=True)
class Part:
    title: str
    text: str
    grids: list[Grid] = field(default_factory=list)
    plots: list[Plot] = field(default_factory=list)
    cards: list[tuple[str, Cell]] = field(default_factory=list)
    paper: str = ""
    """The tables and figures of the papers that this part answers to."""


def fill(template: str, **values: object) -> str:
    """One HTML file that needs no other."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("subaspect.report"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    return environment.get_template(template).render(**values)
