"""Statements that state, use and jointly learn theories."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from abslogic.answer import Report
from abslogic.engine.state import (
    State,
    Text,
    Texts,
    as_formula,
    as_formulas,
    as_list,
    as_name,
    change,
    look_up,
    query,
    reading,
    whole_number,
)
from abslogic.errors import Error, needing
from abslogic.formula import And, Comparison, Formula
from abslogic.formula.flags import with_flags
from abslogic.formula.nodes import NAMED, QUANTIFIED, TIMED
from abslogic.formula.rewrite import conjuncts, unquoted, with_quotes
from abslogic.formula.rules import Rule
from abslogic.formula.values import spell_name
from abslogic.logic.vocabulary import values_of

if TYPE_CHECKING:
    from abslogic.dialogue.messages import Peer
    from abslogic.dialogue.party import Party
    from abslogic.dialogue.protocol import Dialogue
    from abslogic.induction.evaluation import Evaluation
    from abslogic.induction.prediction import Prediction


class TheoryStatements(State):
    @change
    def theory(self, name: str, target: Text, *, default: Any = None) -> None:
        """Start a theory by hand, in place of any with that name."""
        from abslogic.induction.theory import Theory

        self._keep(as_name(name), Theory.stated(unquoted(as_formula(target)), default))

    @change
    def rule(
        self, theory: str, rule: Text | Rule, *, covers: float | None = None, wrong: float = 0
    ) -> None:
        """Add a rule to a theory, with how many rows it covered and how many of them were wrong."""
        if not 0 <= wrong <= (covers or 0):
            raise Error("the counts must have 0 <= wrong <= covers", about=wrong)
        known = look_up("theory", theory, self._theories)
        if covers is not None and not isinstance(rule, Rule):
            rule = Rule.of(unquoted(as_formula(rule)))  # it was learned, so its words are values
        formula = self._rule(rule)
        self._knowledge.check(And(formula, *[other.head.formula for other in known.rules[:1]]))
        added = known.with_rule(replace(Rule.of(formula), covers=covers, wrong=wrong))
        self._keep(theory, added)

    @change
    def adopt(self, theory: str) -> Report | None:
        """Add a theory's rules to K, labelled THEORY_1, THEORY_2 and so on."""
        rules = look_up("theory", theory, self._theories).rules
        names = self._all_names()
        for number, rule in enumerate(rules, start=1):
            stated = with_quotes(rule.formula, names)
            self._read(stated)
            self._knowledge.add(stated, f"{theory}_{number}")
        if not any(rule.wrong for rule in rules):
            return None
        warning = (
            f"some rules of {spell_name(theory)} have exceptions, so K now contradicts those rows; "
            f"to keep them as rules that can be defeated, undo and say: arguments from {spell_name(theory)}"
        )
        return Report("", (warning,))

    @query
    def predict(self, theory: Any, given: Texts | None = None) -> Prediction:
        """What a theory says of one case, and by which rule."""
        from abslogic.induction.prediction import predict

        chosen = self._theory(theory)
        tested = {
            Comparison(atom.name, operator, value)
            for rule in chosen
            for atom in rule.formula.atoms()
            for value in values_of(atom)
            for operator in ("=", "!=")
        }
        case = [
            part for f in self._read(*as_formulas(given), known=tested) for part in conjuncts(f)
        ]
        if And(*case).traits & (NAMED | QUANTIFIED | TIMED):
            raise Error("a case is a list of literals", hint="as in: given bird, legs = 2")
        flags = self._knowledge.check(And(*case, *[rule.formula for rule in chosen])) or set()
        if flags:
            chosen, case = chosen.with_flags(flags), [with_flags(part, flags) for part in case]
        return predict(chosen, case, self._knowledge.resolved(flags), self._generalities(flags))

    @query
    def evaluate(
        self, theory: Any, *, on: str | None = None, folds: int | None = None
    ) -> Evaluation:
        """How often a theory is right on a table, by default the current one.

        With `folds`, it is learned again for each fold, and judged on the rows left out.
        """
        from abslogic.argumentation.specificity import Generalities
        from abslogic.data.conforming import conform_to
        from abslogic.data.examples import Sheet
        from abslogic.induction.evaluation import evaluate
        from abslogic.induction.validation import cross_validate

        chosen, sheet = self._theory(theory), self._sheet(on)
        table = conform_to(sheet.table, And(*[rule.formula for rule in chosen]))
        sheet = sheet if table is sheet.table else Sheet(table)
        examiner = sheet.examiner(self._knowledge, whole=folds is not None)
        examiner.refuse_conflicts(self._adopted_from)
        evaluator = examiner.evaluator
        chosen = chosen.for_columns(evaluator.table.columns)
        general = Generalities(evaluator.background.premises, self._clock)
        if folds is not None:
            return cross_validate(chosen, evaluator, general, whole_number("folds", folds))
        return evaluate(chosen, evaluator, general)

    @reading
    def party(self, target: Text, table: str | None = None, *, name: str | None = None) -> Party:
        """A table with this engine's K, as a party that can join another engine's dialogue."""
        from abslogic.data.conforming import conform_to_knowledge
        from abslogic.dialogue.party import Party

        rows = conform_to_knowledge(self._sheet(table).table.whole(), self._knowledge.vocabulary)
        return Party(name or rows.name, rows, self._knowledge, self._target(target, table))

    @query
    @change
    def dialogue(
        self,
        target: Text,
        between: Sequence[str | Peer],
        *,
        paper: bool = False,
        graded: bool = False,
        support: int | None = None,
        name: str | None = None,
    ) -> Dialogue:
        """Learn one theory among tables, URLs or parties, that send each other rules and never rows."""
        from abslogic.dialogue.protocol import dialogue

        between = as_list(between)
        own = [item for item in between if isinstance(item, str) and not self._is_url(item)]
        formula = self._target(target, own[0]) if own else unquoted(as_formula(target))
        parties = [self._peer(item, formula) if isinstance(item, str) else item for item in between]
        least = None if support is None else whole_number("support", support)
        with ExitStack() as connections:
            for party in parties:
                connections.enter_context(party.connected(self._clock))
            answer = dialogue(
                parties, formula, self._clock, paper=paper, graded=graded, support=least
            )
        self._keep(name, answer.theory)
        return answer

    def _is_url(self, name: str) -> bool:
        return ":" in name and name not in self._sheets

    def _peer(self, name: str, target: Formula) -> Peer:
        if not self._is_url(name):
            return self.party(target, name)
        with needing("serve"):
            from abslogic.dialogue.remote import RemoteParty
        return RemoteParty(name)
