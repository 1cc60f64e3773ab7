"""Rules of the source that ruff cannot check."""

import ast
import graphlib
import importlib
import inspect
from pathlib import Path

import grimp
import pytest

SOURCE = Path(__file__).parents[1] / "src"
PACKAGES = sorted(path.parent.name for path in SOURCE.glob("eisa/*/__init__.py"))


def modules(package):
    for file in sorted((SOURCE / "eisa" / package).rglob("*.py")):
        name = ".".join(file.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__")
        yield name, ast.parse(file.read_text("utf-8"))


def public(body):
    return [
        node
        for node in body
        if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef) and not node.name.startswith("_")
    ]


def undocumented(name, tree):
    """A method that overrides another inherits its docstring."""
    for node in public(tree.body):
        if not ast.get_docstring(node):
            yield f"{name}.{node.name}"
        for method in public(node.body) if isinstance(node, ast.ClassDef) else ():
            if ast.get_docstring(method):  # so that a module which needs LeRobot is not imported
                continue
            bases = inspect.getmro(getattr(importlib.import_module(name), node.name))[1:]
            if not any(method.name in vars(base) for base in bases):
                yield f"{name}.{node.name}.{method.name}"


def is_packed(node):
    """Whether it is `a, b = x, y`, and no value reads a target, as those of a swap do."""
    if not (isinstance(node, ast.Assign) and isinstance(node.value, ast.Tuple)):
        return False
    if not isinstance(node.targets[0], ast.Tuple):
        return False
    read = {ast.unparse(part) for value in node.value.elts[1:] for part in ast.walk(value)}
    return read.isdisjoint(map(ast.unparse, node.targets[0].elts[:-1]))


@pytest.mark.parametrize("package", PACKAGES)
def test_each_public_class_and_function_has_a_docstring(package):
    assert [missing for name, tree in modules(package) for missing in undocumented(name, tree)] == []


@pytest.mark.parametrize("package", PACKAGES)
def test_there_is_one_assignment_a_line(package):
    packed = [f"{name}:{node.lineno}" for name, tree in modules(package) for node in ast.walk(tree) if is_packed(node)]
    assert packed == []


def test_no_files_import_each_other():
    """Late imports and those for type checking count. The top package only names its members."""
    graph = grimp.build_graph("eisa", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules - {"eisa"}}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) > 500
