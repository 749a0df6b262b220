"""The false-optional features of the feature models in K."""

from __future__ import annotations

from dataclasses import dataclass

from abslogic.formula import Implies, Predicate
from abslogic.logic.diagnosis import Findings
from abslogic.logic.knowledge import Knowledge
from abslogic.syntax.uvl_groups import branch_of


@dataclass(frozen=True, repr=False, eq=False)
class FalseOptional(Findings):
    """What `diagnose` adds for a feature model: the features that only seem to be a choice.

    Each is not mandatory in the tree and not dead, yet is selected whenever its parent is.

    Attributes:
        implications: For each, `parent -> feature`, which `reason` explains.

    Example:
        >>> engine = Engine()
        >>> answers = engine.include("examples/coffee.uvl")
        >>> answer = engine.diagnose().findings[2]
        >>> answer.features, answer.parents
        (['Pump'], ['Machine'])
    """

    query = "false_optional"
    fields = ("features", "parents")
    views = "false_optional"

    implications: list[Implies]

    @property
    def features(self) -> list[str]:
        """Their names, in the order of the tree."""
        return self._names(1)

    @property
    def parents(self) -> list[str]:
        """The parent of each of `features`."""
        return self._names(0)

    def _names(self, side: int) -> list[str]:
        atoms = [implication.parts[side] for implication in self.implications]
        return [atom.name for atom in atoms if isinstance(atom, Predicate)]


def false_optional(knowledge: Knowledge) -> FalseOptional | None:
    """Find them in a K that has a model. Give None if it holds no feature model."""
    premises = knowledge.ledger.at()
    branches = [branch for p in premises if (branch := branch_of(p.label, p.formula))]
    if not branches:
        return None
    suspects = dict.fromkeys(
        Implies(parent, child)
        for kind, parent, children in branches
        if parent is not None and kind != "mandatory"
        for child in children
    )
    reasoner = knowledge.reasoner()
    implications = [
        suspect
        for suspect in suspects
        if not reasoner.possible(suspect, False) and reasoner.possible(suspect.parts[1])
    ]
    return FalseOptional(premises, knowledge.deadline, implications)
