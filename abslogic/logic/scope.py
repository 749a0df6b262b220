"""K with some given formulas, and the attributes that a model of them gives values to."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

from abslogic.errors import Error, listing, suggest
from abslogic.formula import FALSE, IT, TRUE, And, Formula, Missing, Predicate, Quantity
from abslogic.formula.nodes import QUANTIFIED
from abslogic.formula.rewrite import constants
from abslogic.formula.values import YES_NO, spell_name
from abslogic.logic.kinds import AS_STATED
from abslogic.logic.knowledge import Knowledge, premises_of
from abslogic.logic.limits import check_instances
from abslogic.logic.monadic import ANYONE
from abslogic.logic.premise import Premise
from abslogic.logic.reasoner import Reasoner
from abslogic.logic.reasons import minimal_reason
from abslogic.logic.valuation import Model, Valuation, Variable, variable_of


class Scope:
    """A question about models, read as the solver must see it.

    Attributes:
        knowledge: K, as the types make it.
        reading: What did that. It is for the question's other formulas.
        given: The given formulas, as premises.
        asked: Those, and then the rest of the question.
        typing: Gives an attribute's type, and whether it has times of day.
    """

    def __init__(
        self,
        knowledge: Knowledge,
        given: Sequence[Formula] = (),
        stated: Sequence[Formula] = (),
        also: Formula = TRUE,
    ) -> None:
        """`stated` is how the given formulas were typed. `also` is the rest of the question."""
        whole = And(*given, also)
        self.reading = knowledge.check(whole) or AS_STATED
        self.warnings = knowledge.vocabulary.typos(whole)
        self.knowledge, self.deadline = knowledge.resolved(self.reading), knowledge.deadline
        self.given = premises_of(map(self.reading, given), self.deadline, stated)
        self.typing = self.knowledge.vocabulary.typing(self.reading(whole))
        self.asked = [*self.given, *premises_of([self.reading(also)], self.deadline)]
        self._version = self.knowledge.ledger.version

    @cached_property
    def premises(self) -> list[Premise]:
        """Those of K, and then the given ones."""
        return [*self.knowledge.ledger.at(self._version), *self.given]

    @cached_property
    def variables(self) -> list[Variable]:
        """What a model gives values to by default."""
        premises = [*self.premises, *self.asked[-1:]]
        if any(premise.formula.traits & QUANTIFIED or premise.declaration for premise in premises):
            return variables_of(premises)
        known = map(variable_of, self.knowledge.vocabulary.atoms())  # which spares a walk of K
        return list(dict.fromkeys([*known, *variables_of(self.asked)]))

    def variable(self, named: Formula) -> Variable:
        """Read an attribute in a list such as that after `over`, which the question must have."""
        if not isinstance(named, Predicate | Missing):
            raise Error(
                f"expected an attribute, not {named}", hint="give the formula a name with <->"
            )
        if named.name not in self._names:
            known = listing(self._names, spell=spell_name)
            hint = suggest(named.name, self._names, known and f"it has {known}", spell_name)
            raise Error(
                f"the knowledge says nothing of {spell_name(named.name)}",
                hint=hint,
                about=named.name,
            )
        is_plain = isinstance(named, Missing) or self.typing(named.name)[0] == YES_NO
        return named if is_plain else Quantity(named.name, named.term)

    @cached_property
    def _names(self) -> dict[str, object]:
        asked = And(*[premise.formula for premise in self.asked])
        return {**self.knowledge.vocabulary.kinds, **dict.fromkeys(a.name for a in asked.atoms())}

    def reasoner(
        self, variables: Iterable[Variable], premises: Sequence[Premise] | None = None
    ) -> Reasoner:
        """Make a reasoner of its own, in which all is said of the individuals of these variables."""
        premises = self.premises if premises is None else premises
        reasoner = Reasoner(
            self.deadline, [p._replace(label=None) if p.label else p for p in premises]
        )
        for variable in variables:
            reasoner.encoder.meet(variable.term)
            if not isinstance(variable, Quantity):
                reasoner.encoder.literal(variable)
        reasoner.encoder.instantiate()
        return reasoner

    def model(self, valuation: Valuation, variables: Iterable[Variable]) -> Model:
        """Read the values of some variables."""
        return Model((v, valuation.value(v, *self.typing(v.name))) for v in variables)

    def reason(self, finding: Formula) -> list[Premise]:
        """Find a minimal set of the premises that entails a formula."""
        with self.deadline:
            return minimal_reason(
                self.knowledge.reasoner(self._version), self.given, finding, False
            )


def require_possible(knowledge: Knowledge, given: Sequence[Premise]) -> None:
    """Refuse a case that contradicts K, since everything would follow."""
    reasoner = knowledge.reasoner()
    if not reasoner.possible(And(*[premise.formula for premise in given])):
        reason = minimal_reason(reasoner, given, FALSE, False)
        lines = [f"    {'given ' * (p.serial < 0)}{p.statement}" for p in reason[:20]]
        raise Error(
            "\n".join(["this case is impossible, because", *lines]), hint="drop one of these"
        )


def variables_of(premises: Sequence[Premise]) -> list[Variable]:
    """List the attributes that are named. One that is quantified counts for `it` and each constant."""
    terms = dict.fromkeys([IT, *[term for p in premises for term in constants(p.formula)]])
    if len(terms) > 1:
        general = {atom for p in premises for atom in p.miniscoped.atoms() if atom.term == ANYONE}
        check_instances(len(general), len(terms))
    variables: dict[Variable, None] = {}
    for premise in premises:
        read = list(map(variable_of, premise.miniscoped.atoms()))
        if premise.declaration:
            name, domain = premise.declaration
            read = [(Predicate if domain.kind == YES_NO else Quantity)(name, ANYONE)]
        for variable in read:
            if variable.term != ANYONE:
                variables[variable] = None
            elif variable not in variables:
                variables |= dict.fromkeys([variable, *[variable.replace(term=t) for t in terms]])
    return [variable for variable in variables if variable.term != ANYONE]
