"""Each statement is registered once, and the grammar, `Engine` and `help` agree with that."""

import inspect
import re
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT

import abslogic
import abslogic.statements
from abslogic.script import registry
from abslogic.script.manual import help_words
from abslogic.syntax.parser import next_words, statements
from abslogic.syntax.source import Source

METHODS = [word for word in registry.keywords() if word not in ("quit", "reload")]


def test_the_grammar_and_the_registry_have_the_same_statements():
    assert sorted(next_words([])[0]) == help_words()


@pytest.mark.parametrize("keyword", registry.keywords())
def test_a_registration_fits_its_grammar_rule(keyword):
    registered = registry.registration(keyword)
    script = statements(Source.of("example", registered.about.example))
    uses = [statement for statement in script if statement.keyword == keyword]
    assert uses
    for statement in uses:
        inspect.signature(registered.function).bind(None, *statement.arguments, **statement.options)
        assert statement.is_query == (registered.about.answers or keyword == "why")


@pytest.mark.parametrize("keyword", METHODS)
def test_a_statement_is_a_documented_method(keyword):
    method = getattr(abslogic.Engine, keyword)
    self, *parameters = inspect.signature(method).parameters
    assert self == "self" and "Example:" in method.__doc__
    assert [name for name in parameters if f"{name}:" not in method.__doc__] == []


def test_running_a_script_changes_no_setting_of_the_process(write):
    import csv
    import gc
    import logging

    def settings():
        lark = logging.getLogger("lark").level
        return sys.getrecursionlimit(), gc.get_threshold(), csv.field_size_limit(), lark

    before, seen = settings(), []
    write("t.csv", 'a,b\n"' + "x" * 200_000 + '", 1\n y,2,\n')
    script = f'load "t.csv"\nentails {"~" * 990}c\nprob {"~(b = 1 & " * 450}b > 0{")" * 450}'
    for step in abslogic.Engine().steps(Source.of("text", script), write("x", "").parent):
        seen += [bool(step.text) and settings()]
    assert seen == [before] * 3


def test_the_manuals_new_statement_works(tmp_path):
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    (module,) = re.findall(r"(?s)```python\n(.*?)```", page)
    for folder in "abslogic", "grammar":
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("*.nb?"))
    (tmp_path / "abslogic/statements/size.py").write_text(module, encoding="utf-8")
    grammar = tmp_path / "grammar/abslogic.lark"
    rules = grammar.read_text(encoding="utf-8").replace('| "why"', '| "why" | "size"', 1)
    grammar.write_text(rules, encoding="utf-8")
    command = [sys.executable, "-m", "abslogic", "run", "-c", "know a\nknow b\nsize\nhelp size"]
    output = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert "formulas in K: 2" in output and "how large is K?" in output
