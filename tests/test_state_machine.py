"""Random sequences of statements: no table changes a logical answer, and every save reopens."""

import re
import tempfile
from pathlib import Path

from conftest import rounds
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

import abslogic

# The column v has another type in each table.
CELLS = {
    "digits": ["0", "1", "1", "0"],
    "gaps": ["0", "1", "", "1"],
    "flags": ["yes", "no", "no", ""],
    "words": ["yes", "no", "former", "w"],
    "numbers": ["0", "1", "2", "3.5"],
    "days": ["2024-01-01", "2024-01-02T12:00", "2024-01-03", ""],
}
OTHERS = {"w": ["red", "blue", "red", "v"], "y": ["yes", "no", "yes", "no"]}
ATOMS = ["v", "~v", "v = 1", "v >= 2", "v > 0", "v = yes", "v != former", "v <= 2024-01-02"]
ATOMS += ["v in {0, 3.5}", "v(bob) = 3", "w = red", 'w = "v"', "y", "big", "~big"]
QUESTIONS = [("big", "v = 3"), ("big", "v"), ("y", "v = yes"), ("v = 0 | v = 1", "true")]
QUESTIONS += [("big | y", "v > 1, w = red"), ("v", "~big"), ("y", "v = 2024-01-02"), ("false", "y")]

atoms = st.sampled_from(ATOMS)
formulas = st.builds("{} {} {}".format, atoms, st.sampled_from(["->", "<->", "|"]), atoms)
labels = st.sampled_from(["k1", "k2", "k3"])
tables = st.sampled_from(["a", "b", "c"])


def outcome(ask):
    try:
        return ask()
    except abslogic.Error as error:
        return error.message.split("\n")[0] if "contradict" in error.message else "refused"


def logical_answers(engine):
    def verdict(goal, given):
        return engine.entails(goal, given).verdict

    found = [outcome(lambda pair=pair: verdict(*pair)) for pair in QUESTIONS]
    return [
        *found,
        outcome(lambda: sorted(map(str, engine.forced().literals))),
        sorted(engine.names("labels")),
    ]


def table_answers(engine):
    found = [str(engine.show()).replace('"', "")]
    for query in (
        "prob y",
        "distribution v",
        "prob v given y",
        "prob w = blue",
        "covers w = red -> y",
    ):
        found.append(outcome(lambda query=query: engine.run(query)[0].to_dict()))
    return found


class Statements(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self.scratch.name)
        self.engine = abslogic.Engine()
        self.known, self.history = {}, []

    def teardown(self):
        self.scratch.cleanup()

    def attempt(self, change, stated=(), forgotten=()):
        """Keep the formulas of a change that succeeds. One that fails must change nothing."""
        token, shown = self.engine.workspace.snapshot(), str(self.engine.show())
        try:
            change()
        except abslogic.Error:
            assert str(self.engine.show()) == shown
            return
        if self.engine.workspace.differs_from(token):
            self.history.append(self.known)
        self.known = {k: f for k, f in (self.known | dict(stated)).items() if k not in forgotten}

    def say(self, text, *rest, **options):
        self.attempt(lambda: self.engine.run(text), *rest, **options)

    @initialize(kinds=st.lists(st.sampled_from(list(CELLS)), max_size=2), formula=formulas)
    def start(self, kinds, formula):
        self.know("k1", formula)
        for name, kind in zip("ab", kinds):
            self.load(name, kind, from_file=name == "a")

    @rule(label=labels, formula=formulas)
    def know(self, label, formula):
        self.say(f"know {label}: {formula}", {label: formula})

    @rule(label=labels)
    def forget(self, label):
        self.say(f"forget {label}", forgotten=[label])

    @rule()
    def undo(self):
        if self.history:
            self.engine.undo()
            self.known = self.history.pop()

    @rule(name=tables, kind=st.sampled_from(list(CELLS)), from_file=st.booleans())
    def load(self, name, kind, from_file):
        columns, path = {"v": CELLS[kind], **OTHERS}, self.folder / f"{kind}.csv"
        if not path.exists():
            path.write_text("\n".join(map(",".join, [columns, *zip(*columns.values())])))
        self.attempt(lambda: self.engine.load(path if from_file else columns, name))

    @rule(cell=st.sampled_from(["v", "v = 1", "v = 7", "v = former", "v = 2024-01-05", "big"]))
    def example(self, cell):
        self.say(f"example {cell} & w = red & y")

    @rule(name=tables, source=tables, where=st.none() | atoms, clean=st.booleans())
    def table(self, name, source, where, clean):
        picked = f" from {source} where {where}{' without conflicts' * clean}"
        self.say(f"table {name}{picked if where else ''}")

    @rule(column=st.sampled_from(["y", "w", "v"]))
    def adopt(self, column):
        self.say(f"induce {column} as t")
        if "t" in self.engine.names("theories"):
            lines = str(self.engine.show("t")).split("\n")
            texts = [line.split("  #")[0].strip() for line in lines if "->" in line]
            self.say("adopt t", {f"t_{n}": text for n, text in enumerate(texts, start=1)})

    @rule(label=labels, formula=formulas, fails=st.booleans())
    def include(self, label, formula, fails):
        path = self.folder / "more.abl"
        path.write_text(f"entails big\nknow {label}: {formula}\n" + "forget nothing" * fails)
        self.attempt(lambda: self.engine.include(path), {label: formula})

    @rule()
    def save(self):
        self.engine.save(self.folder / "kept.abl")

    @invariant()
    def logic_needs_only_the_formulas(self):
        plain = abslogic.Engine()
        for label, formula in self.known.items():
            plain.know(re.sub(r"= ([vw])\b", r'= "\1"', formula), label=label)
        assert logical_answers(self.engine) == logical_answers(plain)

    @invariant()
    def the_saved_state_reopens_with_the_same_answers(self):
        self.engine.save(self.folder / "state.abl")
        reopened = abslogic.Engine()
        reopened.include(self.folder / "state.abl")
        assert logical_answers(reopened) == logical_answers(self.engine)
        assert table_answers(reopened) == table_answers(self.engine)


TestStatements = Statements.TestCase
TestStatements.settings = settings(
    max_examples=len(rounds(20)), stateful_step_count=20, phases=[Phase.generate]
)
