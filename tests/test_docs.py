"""The documentation runs.

Each page runs from top to bottom in an empty folder: its ``python`` and ``pycon`` blocks, and the
``erlangen`` lines of its shell blocks. A block right below ``<!-- not run: why -->`` is left out.
"""

import doctest
import importlib
import inspect
import re
import shlex
from operator import attrgetter
from pathlib import Path

import pytest
from typer.main import get_command

import erlangen as er
from erlangen.cli import app, run

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
MODULES = [
    ".".join(path.relative_to(ROOT / "src").with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(ROOT.glob("src/**/*.py"))
    if ">>>" in path.read_text(encoding="utf-8")
]
BLOCK = re.compile(r"(<!-- not run: [^\n]+-->\s*)?^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^(\$ )?erlangen (.*)\n(?=(.*))", re.MULTILINE)
OPTIONS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page_runs(page, capsys):
    text, names = page.read_text(encoding="utf-8"), {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        left_out, language, code = block.groups()
        line = text.count("\n", 0, block.start(3))
        if left_out:
            continue
        if language in ("python", "pycon") and ">>>" in code:
            test = doctest.DocTestParser().get_doctest(code, names, page.name, str(page), line)
            assert not doctest.DocTestRunner(optionflags=OPTIONS).run(test, clear_globs=False)[0]
            names = test.globs
        elif language == "python":
            exec(compile("\n" * line + code, page, "exec"), names)
        elif language in ("console", "sh", "bash", "shell"):
            for prompt, arguments, below in COMMAND.findall(code.replace("\\\n", " ")):
                shown = below if prompt and not below.startswith("$") else ""
                check_command(arguments, shown, capsys)


def check_command(arguments, shown, capsys):
    """It works and its answer starts as shown, or it lacks only a file of the reader's own."""
    capsys.readouterr()
    with pytest.raises(SystemExit) as ending:
        run(shlex.split(re.split(r" [|>] ", arguments)[0], comments=True))
    out, err = capsys.readouterr()
    if ending.value.code:
        assert re.match("Error: (?!Cannot write).*No such file", err), f"{arguments}\n{err}"
    elif shown:
        assert doctest.OutputChecker().check_output(shown, out.splitlines()[0], OPTIONS), out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub("`[^`]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("name", MODULES)
def test_docstring_examples(name):
    outcome = doctest.testmod(importlib.import_module(name), optionflags=OPTIONS)
    assert outcome.attempted
    assert not outcome.failed


def test_every_option_is_in_the_manual(capsys):
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    for command in get_command(app).commands:
        with pytest.raises(SystemExit):
            run([command, "--help"])
    options = set(re.findall(r"--[a-z-]+", capsys.readouterr().out))
    assert options - set(re.findall(r"--[a-z-]+", manual)) == set()


def reference():
    """Yield each ``er.name`` of the API reference with its parameters, where it lists them."""
    text = "".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/api*.md"))
    for name, parameters in re.findall(r"`er\.([\w.]+)(\(.*?\))?`", text):
        yield name, parameters and re.findall(r"(?:^\(|, )([a-zX]\w*)", parameters)


def public_objects(module):
    for member in attrgetter(*module.__all__)(module):
        yield from public_objects(member) if inspect.ismodule(member) else [member]


def test_no_public_name_is_missing_from_the_reference():
    listed = [attrgetter(name)(er) for name, _ in reference()]
    assert [member for member in public_objects(er) if member not in listed] == []


def test_the_reference_has_the_true_parameters():
    listed = {name: parameters for name, parameters in reference() if parameters}
    assert listed == {
        name: list(inspect.signature(attrgetter(name)(er)).parameters) for name in listed
    }
