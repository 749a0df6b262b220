"""Rule induction as a classifier."""

from __future__ import annotations

from dataclasses import replace
from functools import reduce
from operator import or_
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from abslogic.engine import Engine
from abslogic.estimators.column_types import ColumnType, infer_types, read_columns, report_doubts
from abslogic.estimators.inputs import (
    CellClassifier,
    as_arrays,
    column_names,
    read_cells,
    read_labels,
    row_count,
)
from abslogic.formula import And, Predicate
from abslogic.formula.rewrite import attributes
from abslogic.formula.rules import Literal, Rule
from abslogic.formula.values import canonical, kind_of
from abslogic.induction.learning import learn
from abslogic.induction.limits import Limits
from abslogic.induction.prediction import predict_rows
from abslogic.induction.theory import Theory
from abslogic.progress import working
from abslogic.rows.entry import TableEntry
from abslogic.rows.evaluator import Evaluator
from abslogic.script.inputs import as_list
from abslogic.statements.induce import starting_rules
from abslogic.table import bits
from abslogic.table.bits import Array
from abslogic.table.converting import from_cells
from abslogic.table.table import Table


class RuleClassifier(CellClassifier):
    """`induce` for scikit-learn. After `fit`, `rules_` are the rules and `theory_` prints them.

    `method` is "graded", "exact" or "smallest". `knowledge` is text in the language, and `start`
    a list of rules, as text, to keep and build on. The other options limit a graded theory.
    """

    classes_: Array
    theory_: Theory
    rules_: list[Rule]
    _needed: dict[int, ColumnType]

    def __init__(
        self,
        method: str = "graded",
        *,
        knowledge: str | None = None,
        max_literals: int | None = None,
        max_rules: int | None = None,
        min_confidence: float = 0.0,
        unequal: bool = True,
        ignore: Any = None,
        start: Any = None,
    ) -> None:
        self.method = method
        self.knowledge = knowledge
        self.max_literals = max_literals
        self.max_rules = max_rules
        self.min_confidence = min_confidence
        self.unequal = unequal
        self.ignore = ignore
        self.start = start

    def _engine(self) -> Engine:
        engine = Engine()
        if self.knowledge:
            engine.run(self.knowledge)
        return engine

    def _training_table(self, X: Any, engine: Engine) -> tuple[Table, list[ColumnType]]:
        cells = read_cells(self, X, reset=True)
        names, known = column_names(self), engine.workspace.knowledge.vocabulary.kinds
        types, columns = infer_types(names, as_arrays(cells), known=known)
        report_doubts({n: c for n, c in zip(names, columns) if n not in as_list(self.ignore)})
        return Table("X", dict(zip(names, columns)), row_count(cells)), types

    def fit(self, X: Any, y: Any) -> Self:
        engine = self._engine()
        table, types = self._training_table(X, engine)
        columns = {name: replace(column, doubt=None) for name, column in table.columns.items()}
        self.classes_, labels, _ = read_labels(y, None, table.size)
        name = y.name if isinstance(getattr(y, "name", None), str) and y.name else "class"
        while name in table.columns:
            name += "_"
        self._values = [v if isinstance(v, bool) else canonical(v) for v in self.classes_.tolist()]
        target = from_cells(kind_of(self._values[0]), self._values).take(labels)
        engine.workspace.put_table(TableEntry(replace(table, columns={**columns, name: target})))
        checker = engine.workspace.checker()
        options = self.max_literals, self.max_rules, self.min_confidence, self.unequal
        limits = Limits(
            *options, as_list(self.ignore), starting_rules(engine.workspace, self.start)
        )
        heads = [Literal(name, "=", value) for value in self._values]
        with working("learning rules"):
            theory = learn(checker.evaluator, Predicate(name), heads, self.method, limits).theory
        sizes = np.bincount(labels)
        default = self._values[int(sizes.argmax())] if theory.default is None else theory.default
        self.theory_ = Theory(theory.target, theory.rules, default)
        self.rules_ = list(theory.rules)
        # Predictions read no other columns.
        used = {
            *checker.evaluator.background.names,
            *attributes(And(*[r.condition for r in theory])),
        }
        self._needed = {index: kind for index, kind in enumerate(types) if kind.name in used}
        report_doubts(
            {n: table.columns[n] for n in as_list(self.ignore) if n in used & columns.keys()}
        )
        # The classes of the rows under each rule, and under none, with one more row by the prior.
        covered = [checker.evaluator.without(name).where(rule.condition) for rule in self.rules_]
        covered.append(table.everything & ~reduce(or_, covered, table.nothing))
        classes = [bits.pack(labels == label) for label in range(len(sizes))]
        counts = (
            np.array([[bits.count(rows, own) for own in classes] for rows in covered])
            + sizes / sizes.sum()
        )
        self._shares: Array = counts / counts.sum(axis=1, keepdims=True)
        return self

    def _predicted(self, X: Any) -> tuple[Array, Evaluator]:
        """For each case its class; and the cases, ready to be asked more."""
        check_is_fitted(self)
        engine = self._engine()
        cells = read_cells(self, X, reset=False, only=list(self._needed) or [0])
        types = list(self._needed.values())
        columns = {kind.name: column for kind, column in zip(types, read_columns(types, cells))}
        table = Table("X", columns, row_count(cells))
        engine.workspace.put_table(TableEntry(table))
        evaluator, labels = engine.workspace.checker().evaluator, np.zeros(table.size, np.intp)
        predicted = predict_rows(self.theory_, evaluator, engine.workspace.background_theory())
        for label, value in enumerate(self._values):
            labels[bits.rows(predicted.get(value, table.nothing))] = label
        return labels, evaluator

    def _decide(self, X: Any) -> tuple[Array, Array]:
        """For each case its class, and the most confident rule for that class that covers it, or -1."""
        (labels, evaluator), theory = self._predicted(X), self.theory_
        given = {value: bits.pack(labels == label) for label, value in enumerate(self._values)}
        deciding = np.full(len(labels), -1)
        for index, rule in sorted(enumerate(theory), key=lambda pair: pair[1].confidence):
            rows = evaluator.where(rule.condition) & given[theory.values[index]]
            deciding[bits.rows(rows)] = index
        return labels, deciding

    def predict(self, X: Any) -> Array:
        labels, _ = self._predicted(X)
        return self.classes_[labels]

    def predict_proba(self, X: Any) -> Array:
        """The shares of the classes among the training rows under the deciding rule, or under none.

        They are smoothed by one more row, spread as the classes are in the whole training set.
        Where K or a tie overrules those rows, the predicted class is raised to the largest share.
        """
        labels, deciding = self._decide(X)
        shares, rows = self._shares[deciding], np.arange(len(labels))
        shares[rows, labels] += (shares.argmax(axis=1) != labels) * shares.max(axis=1)
        return shares / shares.sum(axis=1, keepdims=True)  # type: ignore[no-any-return]

    def explain(self, X: Any) -> list[Rule | None]:
        """For each case the rule behind its prediction, or None for the default or K."""
        return [self.rules_[index] if index >= 0 else None for index in self._decide(X)[1]]
