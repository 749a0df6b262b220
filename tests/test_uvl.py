"""UVL feature models: generated ones against enumeration, the public suite, and bad input."""

import csv
import json
import operator
import random
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest

import abslogic
from abslogic import Engine

COFFEE = Path(__file__).parent.parent / "examples" / "coffee.uvl"
TREE = """features
    R
        optional
            A {price 2, colour 'red'}
            B {price 3}
            String S
"""
COMPARISONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
CONNECTIVES = [("<=>", operator.eq), ("=>", operator.le), ("|", operator.or_), ("&", operator.and_)]


class Generated:
    """A random model as text, with its configurations worked out from the definitions."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.names = ["R", "x", "given", "USB-C port", "Type", "sum", "é1"][: rng.randint(3, 7)]
        self.prices = {n: Fraction(rng.randint(-4, 12), 2) for n in rng.sample(self.names, 3)}
        self.groups, placed = [], 1
        while placed < len(self.names):
            children = self.names[placed : placed + rng.randint(1, 4)]
            size, low = len(children), rng.randint(0, len(children))
            high = rng.randint(low, size + 1)
            kinds = {
                "mandatory": (size, size),
                "optional": (0, size),
                "or": (1, size),
                "alternative": (1, 1),
                f"[{low}]": (low, low),
                f"[{low}..{high}]": (low, high),
                f"[{low}..*]": (low, size),
            }
            kind = rng.choice(list(kinds))
            self.groups.append((rng.choice(self.names[:placed]), kind, *kinds[kind], children))
            placed += size
        constraints = [self.condition(0, 3) for _ in range(rng.randint(0, 2))]
        lines = ["features", *self.lines("R", 1), "constraints"]
        self.text = "\n".join(lines + [f"\t{text}" for text, _ in constraints])
        self.cases = [
            {name for name, is_in in zip(self.names, flags) if is_in}
            for flags in product([False, True], repeat=len(self.names))
        ]
        self.valid = [c for c in self.cases if self.fits(c) and all(f(c) for _, f in constraints)]

    def spelt(self, name):
        return f'"{name}"' if " " in name or self.rng.random() < 0.2 else name

    def lines(self, name, depth):
        price = f" {{price {float(self.prices[name])}}}" if name in self.prices else ""
        yield "\t" * depth + self.spelt(name) + price
        for parent, kind, _, _, children in self.groups:
            if parent == name:
                yield "\t" * (depth + 1) + kind
                for child in children:
                    yield from self.lines(child, depth + 2)

    def fits(self, case):
        return "R" in case and all(
            low <= len(case & {*children}) <= high if parent in case else not case & {*children}
            for parent, _, low, high, children in self.groups
        )

    def condition(self, level, depth):
        """Text with no more brackets than precedence needs, and its test."""
        rng = self.rng
        if depth and rng.random() < 0.8:
            index = rng.randrange(4)
            sign, function = CONNECTIVES[index]
            (a, f), (b, g) = self.condition(index, depth - 1), self.condition(index + 1, depth - 1)
            text = f"{a} {sign} {b}"
            return f"({text})" if index < level else text, lambda c: function(f(c), g(c))
        if rng.random() < 0.3:
            text, test = self.condition(4, max(depth - 1, 0))
            return f"!{text}", lambda c: not test(c)
        if rng.random() < 0.7:
            name = rng.choice(self.names)
            return self.spelt(name), lambda c: name in c
        sign, bound = rng.choice(list(COMPARISONS)), rng.randint(-1, 4)
        text, value = self.number()
        return f"{text} {sign} {bound}", lambda c: getattr(operator, COMPARISONS[sign])(
            value(c), bound
        )

    def number(self):
        def chosen(case, names=self.names):
            return [self.prices[name] for name in names if name in case and name in self.prices]

        def average(case):
            return sum(chosen(case)) / Fraction(len(chosen(case)) or 1)

        a, b = self.rng.sample(list(self.prices), 2)
        return self.rng.choice(
            [
                ("sum(price)", lambda c: sum(chosen(c))),
                ("avg(price)", average),
                ("3 - avg(price) * 2", lambda c: 3 - average(c) * 2),
                (
                    f'"{a}".price - 1 - "{b}".price / 3 * 2',
                    lambda c: sum(chosen(c, [a])) - 1 - sum(chosen(c, [b])) * Fraction(2, 3),
                ),
            ]
        )

    def false_optional(self):
        return {
            (child, parent)
            for parent, kind, _, _, children in self.groups
            for child in children
            if kind != "mandatory"
            and any(child in case for case in self.valid)
            and all(child in case for case in self.valid if parent in case)
        }


def included(path):
    engine = Engine()
    engine.include(path)
    return engine


def allows(engine, names, case):
    return engine.satisfiable(" & ".join(f"{'~' * (n not in case)}`{n}`" for n in names)).holds


def configurations(engine):
    names = sorted(engine.names("attributes"))
    flags = product([False, True], repeat=len(names))
    cases = [{name for name, is_in in zip(names, each) if is_in} for each in flags]
    return sorted(" ".join(sorted(case)) for case in cases if allows(engine, names, case))


@pytest.mark.parametrize("seed", range(80))
def test_generated_models_agree_with_enumeration_also_once_saved(seed, write):
    model = Generated(seed)
    engine = included(write("model.uvl", model.text))
    engine.save("saved.abl")
    for each in engine, included("saved.abl"):
        assert sorted(each.names("attributes")) == sorted(model.names)
        assert [case for case in model.cases if allows(each, model.names, case)] == model.valid
        answer = each.diagnose()
        assert answer.satisfiable == bool(model.valid)
        if model.valid:
            finding = answer.findings[2]
            assert set(zip(finding.features, finding.parents)) == model.false_optional()


def test_the_suite_has_its_features_and_its_core_and_dead_ones(shared):
    folder = shared / "suites" / "uvl"
    for row in csv.DictReader((folder / "status.tsv").read_text().splitlines(), delimiter="\t"):
        engine = included(folder / row["file"])
        literals = engine.forced().literals
        dead = sum(str(literal).startswith("~") for literal in literals)
        numbers = [len(engine.names("attributes")), len(literals) - dead, dead]
        assert numbers == [int(row[key]) for key in ("features", "core", "dead")], row["file"]


def test_layout_makes_no_difference(write):
    text = (
        "\ufeff// a comment\nnamespace a.b\ninclude\n  Boolean.group-cardinality\n  Arithmetic.*\n\n"
        "features /* of\n two lines */\n  Boolean R {abstract, url 'http://x', tags [1, [2], {a}],\n"
        'note "it\'s (", cost {net -.5}}  \n \t\n// at the margin\n     or // why\n      A\n'
        "      /* first */ B {constraints [A => B, R], constraint R.cost.net < 0}\n"
        "constraints\n\t(B &\nR.abstract\n\n  ) => A\n    true"
    )
    engine = included(write("model.uvl", text.replace("\n", "\r\n")))
    assert configurations(engine) == ["A B R"]
    assert engine.names("labels")[-3:] == ["B: constraint", "B: constraint 2", "B: constraint 3"]


def test_imports_nest_and_one_file_can_be_used_twice(write):
    write("parts/hub.uvl", "features\n Hub {kg 2}")
    write(
        "parts/wheel.uvl",
        "imports\n hub\nfeatures\n Wheel {kg 1}\n  optional\n   hub.Hub\nconstraints\n sum(kg) < 4",
    )
    write(
        "bike.uvl",
        "imports\n parts.wheel as f\n parts.wheel\nfeatures\n Bike\n  mandatory\n   f.Wheel\n"
        "  optional\n   parts.wheel.Wheel\nconstraints\n f.hub.Hub\n sum(kg) < 6",
    )
    engine = included("bike.uvl")
    assert configurations(engine) == [
        "Bike f.Wheel f.hub.Hub",
        "Bike f.Wheel f.hub.Hub parts.wheel.Wheel",
    ]
    assert "f.constraint 1" in engine.names("labels")
    assert engine.workspace.has_read("parts/hub.uvl")


@pytest.mark.parametrize("call", ["sum(A, kg)", "sum(kg, A)"])
def test_an_aggregate_over_a_subtree(call, write):
    tree = "features\n R {kg 4}\n  optional\n   A {kg 1}\n    optional\n     B {kg 2}"
    engine = included(write("model.uvl", f"{tree}\nconstraints\n {call} == 3"))
    assert configurations(engine) == ["A B R"]


def test_typed_features(write):
    tree = "features\n R\n  optional\n   Integer N\n   Real X\n   Real Unread"
    text = f"{tree}\nconstraints\n N => N > 2 & N < 4\n X => 2 * X == N"
    included(write("model.uvl", text)).save("saved.abl")
    for engine in included("model.uvl"), included("saved.abl"):
        assert set(engine.names("attributes")) == {"R", "N", "X", "Unread", "N.value", "X.value"}
        assert engine.entails("`X.value` = 1.5", given="N & X").verdict == "entailed"
        assert engine.entails("`N.value` = 0", given="~N").because[-2:] == ["N: Integer", "~N"]
        assert engine.diagnose().findings[2].features == []


def test_labels_stay_unique_and_a_second_include_adds_nothing(write):
    write("van.uvl", "features\n Van\n  or\n   A\n  or\n   B\n   C\nconstraints\n B")
    engine = included(COFFEE)
    before = engine.names("labels")
    for path in "van.uvl", COFFEE, "van.uvl":
        engine.include(path)
    added = ["Van: root", "Van: or", "Van: or 2", "constraint 1"]
    assert engine.names("labels") == before + [f"{label} (van.uvl)" for label in added]
    assert engine.diagnose().findings[2].features == ["Pump", "A", "B"]


def test_diagnose_explains_and_follows_changes():
    engine = included(COFFEE)
    answer = engine.diagnose()
    assert str(answer).endswith("1 false-optional feature\n  Pump comes with every Machine")
    finding = answer.findings[2]
    assert finding.to_frame().to_dict("records") == [{"feature": "Pump", "parent": "Machine"}]
    reason = [str(premise) for premise in finding.reason(finding.implications[0])]
    assert reason == ["Brewer: mandatory", "Brewer: alternative", "constraint 1"]
    assert "Pump comes with every Machine, because\n  `Brewer: mandatory`" in engine.why().text
    engine.run("forget `constraint 1`")
    assert str(engine.diagnose()).endswith("no feature is false-optional")


def test_other_knowledge_gets_no_third_finding():
    engine = Engine()
    engine.run("know `note: optional`: a -> b\nknow b -> a\nknow `a: or else`: a <-> c")
    assert [finding.query for finding in engine.diagnose().findings] == ["redundant", "forced"]


def test_the_command_line(cli):
    result = cli("run", COFFEE, "-c", "diagnose", "--json")
    finding = {"query": "false_optional", "features": ["Pump"], "parents": ["Machine"]}
    assert json.loads(result.out)["findings"][2] == finding
    assert "entailed" in cli(COFFEE, stdin="entails Pump\n").out


@pytest.mark.parametrize(
    ("text", "place", "message"),
    [
        ("", (1, 1), "no features"),
        ("feature\n R", (1, 1), "expected a section"),
        ("features\n R\n Q", (3, 2), "only one root"),
        ("features\n R\n  A", (3, 3), "expected a group"),
        ("features\n R\n  or", (3, 3), "has no features"),
        ("features\n R\n  or\n  optional\n   A", (3, 3), "has no features"),
        ("features\n R\n  or\n   optional", (4, 4), "expected a feature"),
        ("features\n R\n  or\n     A\n    B", (5, 5), "fits no line"),
        ("features\n R\n  or\n\tA\n    B", (5, 5), "tabs and spaces"),
        ("features\n R\n  [3..2]\n   A", (3, 3), "range is empty"),
        ("features\n R\n  [1.5]\n   A", (3, 4), "no number of features"),
        ("features\n R\n  or\n   A\n    or\n     B\n   B", (7, 4), "two features are called B"),
        ("features\n R cardinality [1..3]", (2, 16), "feature cardinalities"),
        ("features\n My car", (2, 5), "unexpected 'car'"),
        ("features\n R {a 1, a 2}", (2, 10), "given twice"),
        ("features\n R {constriant !R}", (2, 5), "not a constant"),
        ("features\n R {a 1", (2, 4), "never closed"),
        ('features\n "R', (2, 2), "not closed"),
        ("features\n R /* x", (2, 4), "never closed"),
        ("features\n a.R", (2, 2), "no import called a"),
        ("imports\n gone\nfeatures\n gone.R", (2, 2), "cannot read"),
        ("imports\n model\nfeatures\n model.R", (2, 2), "include each other"),
        ("imports\n other\nfeatures\n other.A", (4, 2), "not the root"),
        *[
            (f"{TREE}constraints\n {constraint}", (8, column), message)
            for constraint, column, message in [
                ("A => C", 7, "no feature called C"),
                ("A =>", 4, "unfinished"),
                ("A && B", 5, "unexpected '&'"),
                ("A.prize > 1", 2, "no attribute prize"),
                ("A.price", 2, "neither true nor false"),
                ("A + B > 1", 2, "A is no number"),
                ("A.price + 1", 10, "expected a condition"),
                ("(A & B) > 1", 5, "expected a number"),
                ("A.price * B.price > 1", 10, "not linear"),
                ("A.price / 0 > 1", 10, "divides by 0"),
                ("avg(price) > A.price", 13, "not linear"),
                ("sum(cost) > 1", 6, "has the attribute cost"),
                ("len(S) > 1", 2, "string function len"),
                ("floor(A.price) > 1", 2, "function floor"),
                ("S == 'x'", 2, "string constraints"),
                ("A.colour == 'red'", 2, "string constraints"),
                ("A.price == 'red'", 13, "string constraints"),
            ]
        ],
    ],
)
def test_bad_input_is_refused_with_its_place(text, place, message, write):
    write("other.uvl", TREE)
    engine = Engine()
    with pytest.raises(abslogic.Error, match=message) as caught:
        engine.include(write("model.uvl", text))
    assert (caught.value.place.line, caught.value.place.column) == place
    assert engine.names("attributes") == []


def test_a_clash_with_k_changes_nothing(write):
    engine = Engine()
    engine.know("B > 3")
    with pytest.raises(abslogic.Error) as caught:
        engine.include(write("model.uvl", TREE))
    assert caught.value.place.line == 3
    assert engine.names("attributes") == ["B"]


def test_deep_models(write):
    lines = [" " * (n + 1) + ("mandatory" if n % 2 else f"F{n}") for n in range(2201)]
    text = "\n".join(["features", *lines, "constraints", " " + "(" * 3000 + "F0" + ")" * 3000])
    assert included(write("model.uvl", text)).entails("F2200").holds
    with pytest.raises(abslogic.Error, match=r"1,?000") as caught:
        included(write("model.uvl", f"{TREE}constraints\n {'A => ' * 3000}B"))
    assert caught.value.place.line == 8
