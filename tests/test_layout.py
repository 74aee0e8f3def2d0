"""The source keeps the shape that docs/architecture.md describes."""

import ast
import inspect
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import erlangen as er

SOURCE = Path(er.__file__).parent
FILES = {
    ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in sorted(SOURCE.rglob("*.py"))
}
TOWERS = {"orbits": {"groups"}, "fields": {"groups"}, "networks": {"hyperbolic"}}


def imports(module):
    """Yield (module, name) for each relative import, even one in a function or for types alone."""
    path = FILES[module]
    package = module if path.stem == "__init__" else module.rpartition(".")[0]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            source = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                whole = f"{source}.{alias.name}"
                yield (whole, "") if whole in FILES else (source, alias.name)


def test_no_modules_import_each_other_in_a_circle():
    graph = {module: {source for source, _ in imports(module)} for module in FILES}
    assert set(TopologicalSorter(graph).static_order()) == set(FILES)


def test_no_module_takes_a_private_name_from_another():
    names = [(module, name) for module in FILES for _, name in imports(module)]
    assert [pair for pair in names if pair[1].startswith("_") and "__" not in pair[1]] == []


@pytest.mark.parametrize("tower", TOWERS)
def test_a_tower_rests_on_its_own_mathematics(tower):
    own = [module for module in FILES if module.startswith(f"erlangen.{tower}.")]
    used = {source.split(".")[1] for module in own for source, _ in imports(module)}
    assert {name for name in used if name[0] != "_"} <= {tower, "plotting", *TOWERS[tower]}


def public_callables(module):
    for member in (getattr(module, name) for name in module.__all__):
        if inspect.ismodule(member):
            yield from public_callables(member)
        elif inspect.isfunction(member):
            yield member
        elif inspect.isclass(member):
            for name, method in inspect.getmembers(member, inspect.isroutine):
                if name[0] != "_" and getattr(method, "__module__", "") in FILES:
                    yield method


def test_public_functions_and_methods_have_parameters_and_an_example():
    lacking = set()
    for function in public_callables(er):
        text = inspect.getdoc(function) or ""
        takes = set(inspect.signature(function).parameters) - {"self"}
        if ">>>" not in text or (takes and "Parameters\n" not in text):
            lacking.add(function.__qualname__)
    assert sorted(lacking) == []
