import re
import runpy
import shlex
from pathlib import Path

import pytest

from subaspect.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md"), *(ROOT / "subaspect").rglob("README.md")]


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)


def test_the_settings_page_is_current():
    script = runpy.run_path(ROOT / "scripts" / "settings_page.py")
    assert script["page"]() == script["PAGE"].read_text("utf-8"), "Run scripts/settings_page.py."
    assert "| None |" not in script["page"](), "A setting has no description."


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readmes_commands_print_what_it_shows(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    examples = [example for block in blocks("console") for example in block.split("$ subaspect ")[1:]]
    assert len(examples) >= 3
    for example in examples:
        command, _, shown = example.partition("\n")
        assert main(shlex.split(command, comments=True)) == 0
        assert capsys.readouterr().out.strip() == shown.strip()


def test_the_readmes_python_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    [program] = blocks("python")
    exec(program, {})
    assert capsys.readouterr().out.strip()
