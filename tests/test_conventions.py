"""What the package promises its readers: documented public names, and no use of private ones."""

import ast
import inspect
import pkgutil
from collections import defaultdict
from importlib import import_module
from pathlib import Path

import pytest

import abslogic

PACKAGE = Path(abslogic.__file__).parent


def answer_types():
    for module in pkgutil.walk_packages(abslogic.__path__, "abslogic."):
        if module.name != "abslogic.__main__":
            import_module(module.name)
    types = [abslogic.Answer]
    for kind in types:
        types += [sub for sub in kind.__subclasses__() if sub.__module__.startswith("abslogic.")]
    return [kind for kind in types if vars(kind).get("query")]


PUBLIC = sorted({*[getattr(abslogic, name) for name in abslogic.__all__], *answer_types()}, key=str)


@pytest.mark.parametrize("thing", PUBLIC, ids=lambda thing: thing.__name__)
def test_a_public_name_has_an_example(thing):
    assert ">>>" in thing.__doc__


def test_public_methods_are_documented():
    lacking = [
        f"{kind.__name__}.{name}"
        for kind in filter(inspect.isclass, PUBLIC)
        for name, method in inspect.getmembers(kind, inspect.isfunction)
        if not name.startswith("_")
        and method.__module__.startswith("abslogic.")
        and not inspect.getdoc(method)
    ]
    assert lacking == []


def private_names(tree):
    """The private names that a module defines, and those that it imports or reads off an object."""
    defined, used = set(), set()
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            defined.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            defined.add(node.id)
        elif isinstance(node, ast.Attribute):
            is_own = isinstance(node.ctx, ast.Store) and ast.unparse(node.value) == "self"
            (defined if is_own else used).add(node.attr)
        elif isinstance(node, ast.ImportFrom):
            used.update(alias.name for alias in node.names)
    return [{n for n in names if n[0] == "_" and n[-1] != "_"} for names in (defined, used)]


def test_no_package_uses_the_private_names_of_another():
    defined, used = defaultdict(set), defaultdict(set)
    for path in PACKAGE.rglob("*.py"):
        package = path.relative_to(PACKAGE).parts[0]
        defines, uses = private_names(ast.parse(path.read_text(encoding="utf-8")))
        defined[package] |= defines
        used[package] |= uses
    ours = set().union(*defined.values())
    foreign = {package: (names & ours) - defined[package] for package, names in used.items()}
    assert {package: names for package, names in foreign.items() if names} == {}
