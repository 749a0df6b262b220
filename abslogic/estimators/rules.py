"""Rule induction as a classifier."""

from __future__ import annotations

import warnings
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from abslogic.engine import Engine
from abslogic.errors import Error, listing
from abslogic.estimators.column_types import ColumnType, infer_types, read_columns, report_doubts
from abslogic.estimators.inputs import (
    CellClassifier,
    as_arrays,
    column_names,
    read_cells,
    read_labels,
    row_count,
    weights_as_rows,
)
from abslogic.formula import And, Predicate
from abslogic.formula.rewrite import attributes
from abslogic.formula.rules import Literal, Rule
from abslogic.formula.values import canonical, kind_of
from abslogic.induction.learning import learn
from abslogic.induction.limits import Limits
from abslogic.induction.no_rules import NoRules
from abslogic.induction.row_scores import RowScores, predict_rows
from abslogic.induction.shares import shares
from abslogic.induction.verdicts import RowVerdicts
from abslogic.progress import working
from abslogic.rows.entry import TableEntry
from abslogic.script.inputs import as_list
from abslogic.statements.induce import starting_rules
from abslogic.table.bits import Array
from abslogic.table.converting import from_cells
from abslogic.table.ordered import NumberColumn
from abslogic.table.table import Table


class RuleClassifier(CellClassifier):
    """A scikit-learn classifier that learns if-then rules, as `induce` does.

    Args:
        method: "graded" learns a few rules that may have exceptions, "scored" rules that add
            points, "exact" rules with no exceptions, and "smallest" the fewest such rules.
        knowledge: K, as text in the language. Rules may use what it defines.
        max_literals: The most literals in a rule. This and all that follow limit a graded or
            a scored theory.
        max_rules: The most rules.
        min_confidence: The least confidence of a rule, from 0 to 1.
        unequal: Whether a rule may test with `!=`.
        ignore: A column, or a list of columns, that no new rule may test.
        start: A list of rules, as text, to keep and build on.
        class_weight: What it costs to miss a row of each class, as a dict by label. With
            "balanced", each class weighs the same in all. The printed counts stay true counts.
        positive: Of two classes, the label that the rules describe. By default it is the rarer.
        rising: A column or a list of them, by name or position, with which a score never falls.
        falling: Likewise, with which it never rises.

    Attributes:
        rules_: The learned rules.
        theory_: Those rules with the default class. It prints them with their counts.
        classes_: The class labels, sorted.
        n_features_in_: How many columns `fit` saw.
        feature_names_in_: Their names, if X had any. Otherwise they are called x0, x1 and so on.

    Example:
        >>> X, y = [["red", 1.0], ["red", 2.0], ["blue", 1.0], ["blue", 2.0]] * 3, [1, 1, 0, 0] * 3
        >>> model = RuleClassifier("exact").fit(X, y)
        >>> model.theory_
        x0 = blue -> class = 0  # 6 rows
        x0 = red -> class = 1   # 6 rows
        otherwise class = 0
    """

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
        class_weight: Any = None,
        positive: Any = None,
        rising: Any = None,
        falling: Any = None,
    ) -> None:
        self.method = method
        self.knowledge = knowledge
        self.max_literals = max_literals
        self.max_rules = max_rules
        self.min_confidence = min_confidence
        self.unequal = unequal
        self.ignore = ignore
        self.start = start
        self.class_weight = class_weight
        self.positive = positive
        self.rising = rising
        self.falling = falling

    def _engine(self) -> Engine:
        engine = Engine()
        if self.knowledge:
            engine.run(self.knowledge)
        return engine

    def _training_table(self, X: Any, engine: Engine) -> tuple[Table, list[ColumnType]]:
        cells = read_cells(self, X, reset=True)
        names, known = column_names(self), engine.workspace.knowledge.vocabulary.kinds
        types, columns = infer_types(names, as_arrays(cells), known=known)
        ignored = self._named(self.ignore)
        report_doubts({n: c for n, c in zip(names, columns) if n not in ignored})
        return Table("X", dict(zip(names, columns)), row_count(cells)), types

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn the rules.

        Args:
            X: An array, or a pandas, Polars or Arrow table. Cells may be yes/no, text, numbers, dates
                or missing.
            y: The class of each row.
            sample_weight: Whole numbers say how many rows each one stands for. If any is a
                fraction, only their ratios matter, and they are scaled to a mean of 1.

        Returns:
            The estimator itself.

        Raises:
            DataError: A column can be read in two ways, a label is missing, or a row contradicts K.
            Error: A parameter is not valid.

        Example:
            >>> X, y = [["red", 1.0], ["red", 2.0], ["blue", 1.0], ["blue", 2.0]] * 3, [1, 1, 0, 0] * 3
            >>> model = RuleClassifier("exact").fit(X, y)
            >>> model.rules_
            [x0 = blue -> class = 0, x0 = red -> class = 1]
        """
        engine = self._engine()
        table, types = self._training_table(X, engine)
        columns = {name: replace(column, doubt=None) for name, column in table.columns.items()}
        self.classes_, labels, weights = read_labels(y, sample_weight, table.size)
        named = isinstance(getattr(y, "name", None), str) and y.name
        name = _unused(y.name if named else "class", columns)
        self._values = [v if isinstance(v, bool) else canonical(v) for v in self.classes_.tolist()]
        columns[name] = from_cells(kind_of(self._values[0]), self._values).take(labels)
        roles = {} if sample_weight is None else {"weight": _unused("weight", columns)}
        if roles:
            columns[roles["weight"]] = NumberColumn.of(weights_as_rows(weights), None)
        engine.workspace.put_table(TableEntry(replace(table, columns=columns, roles=roles)))
        checker, sizes = engine.workspace.checker(), np.bincount(labels, weights)
        heads = [Literal(name, "=", value) for value in self._values]
        limits = self._limits(engine, heads, sizes)
        with working("learning rules"):
            answer = learn(checker.evaluator, Predicate(name), heads, self.method, limits)
        theory = answer.theory
        self._report_no_rules(answer.no_rules, heads)
        default = self._values[int(sizes.argmax())] if theory.default is None else theory.default
        self.theory_ = replace(theory, default=default, recipe=None)
        self.rules_ = list(theory.rules)
        # Predictions read no other columns.
        tested = attributes(And(*[rule.condition for rule in theory]))
        used = {*checker.evaluator.background.names, *tested}
        self._needed = {index: kind for index, kind in enumerate(types) if kind.name in used}
        report_doubts(
            {n: table.columns[n] for n in limits.ignore if n in table.columns and n in used}
        )
        return self

    def _report_no_rules(self, cause: NoRules | None, heads: list[Literal]) -> None:
        if cause:
            label = self.classes_.tolist()[heads.index(cause.rule.head) if cause.rule else 0]
            key = repr(label).replace("{", "{{").replace("}", "}}")
            options = "class_weight={{" + key + ": {}}}", "min_confidence={}", 'method="scored"'
            tips = "".join(f"; try {tip}" for tip in cause.advice(*options))
            warnings.warn(f"no rules were learned: {cause.reason}{tips}", stacklevel=3)

    def _named(self, columns: Any) -> list[str]:
        """Name some columns, of which each may be given by its position."""
        names: dict[Any, str] = dict(enumerate(column_names(self)))
        given = [columns] if isinstance(columns, Integral) else as_list(columns)
        return [names.get(column, str(column)) for column in given]

    def _limits(self, engine: Engine, heads: list[Literal], sizes: Array) -> Limits:
        """Gather the parameters. `sizes` has the rows of each class."""
        by_label = dict(zip(self.classes_.tolist(), heads))

        def head(label: Any, parameter: str) -> Literal:
            if label not in by_label:
                classes = listing(map(repr, by_label))
                raise Error(f"{parameter} names {label!r}, and the classes are {classes}")
            return by_label[label]

        if isinstance(self.class_weight, Mapping):
            costs = {head(label, "class_weight"): w for label, w in self.class_weight.items()}
        elif self.class_weight == "balanced":
            costs = dict(zip(heads, (sizes.mean() / sizes).tolist()))
        elif self.class_weight is None:
            costs = {}
        else:
            raise Error(f'class_weight is a dict or "balanced", not {self.class_weight!r}')
        return Limits(
            self.max_literals,
            self.max_rules,
            self.min_confidence,
            self.unequal,
            self._named(self.ignore),
            starting_rules(engine.workspace, self.start),
            class_weights=costs,
            positive=None if self.positive is None else head(self.positive, "positive"),
            rising=self._named(self.rising),
            falling=self._named(self.falling),
        )

    def _apply(self, X: Any) -> RowScores | RowVerdicts:
        check_is_fitted(self)
        engine = self._engine()
        cells = read_cells(self, X, reset=False, only=list(self._needed) or [0])
        types = list(self._needed.values())
        columns = {kind.name: column for kind, column in zip(types, read_columns(types, cells))}
        table = Table("X", columns, row_count(cells))
        engine.workspace.put_table(TableEntry(table))
        workspace = engine.workspace
        return predict_rows(
            self.theory_, workspace.checker().evaluator, workspace.background_theory()
        )

    def _labels(self, values: Iterable[Any]) -> Array:
        """Return each value's position in `classes_`."""
        labels = {value: label for label, value in enumerate(self._values)}
        return np.array([labels.get(value, 0) for value in values])

    def predict(self, X: Any) -> Array:
        """Predict the class of each case.

        Args:
            X: The cases, with the columns of `fit`.

        Returns:
            One of `classes_` for each case: the default, where no rule decides.

        Raises:
            NotFittedError: `fit` has not been called.
            DataError: A cell does not fit the type that its column had in `fit`.

        Example:
            >>> X, y = [["red", 1.0], ["red", 2.0], ["blue", 1.0], ["blue", 2.0]] * 3, [1, 1, 0, 0] * 3
            >>> model = RuleClassifier("exact").fit(X, y)
            >>> model.predict([["blue", 3.0]]).tolist()
            [0]
        """
        rows = self._apply(X)
        if isinstance(rows, RowScores):
            return self.classes_[self._labels(rows.outcomes)][rows.labels()]
        return self.classes_[self._labels(v.value for v in rows.verdicts)][rows.codes()]

    def predict_proba(self, X: Any) -> Array:
        """Give the shares of the classes among the training rows under each case's deciding rule.

        With no such rule, they are the shares under no rule. They are smoothed by one more row, spread
        as the classes are in the whole training set. They are the numbers that the `predict`
        statement gives. Only where the predicted class has not the largest share is it raised to
        that, as scikit-learn requires. With `class_weight`, or a `min_confidence` under a half, it
        is not raised: `predict` then gives the class that costs least, which may be unlikely.
        A scored theory gives the probabilities of its scores.

        Args:
            X: The cases, with the columns of `fit`.

        Returns:
            A row for each case, with a column for each of `classes_`.

        Raises:
            NotFittedError: `fit` has not been called.
            DataError: A cell does not fit the type that its column had in `fit`.

        Example:
            >>> X, y = [["red", 1.0], ["red", 2.0], ["blue", 1.0], ["blue", 2.0]] * 3, [1, 1, 0, 0] * 3
            >>> model = RuleClassifier("exact").fit(X, y)
            >>> model.predict_proba([["blue", 3.0]]).round(2).tolist()
            [[0.93, 0.07]]
        """
        rows = self._apply(X)
        if isinstance(rows, RowScores):
            given = rows.probabilities()
            given[np.arange(len(given)), rows.labels()] *= 1 + 1e-15  # the winner of a tie leads
            return given[:, [rows.outcomes.index(value) for value in self._values]].clip(max=1)
        verdicts, codes = rows.verdicts, rows.codes()
        by_class = [shares(self.theory_, verdict) or {} for verdict in verdicts]
        table = np.array([[row.get(value, 0.0) for value in self._values] for row in by_class])
        has_costs = self.class_weight is not None or 0 < self.min_confidence < 0.5
        for row, label in zip(table, self._labels(v.value for v in verdicts)):
            if (row.argmax() != label and not has_costs) or not row.any():
                row[label] += row.max() or 1
                row /= row.sum()
        return table[codes]

    def explain(self, X: Any) -> Sequence[Rule | tuple[Rule, ...] | None]:
        """Find the rule behind each prediction.

        Args:
            X: The cases, with the columns of `fit`.

        Returns:
            A rule for each case, or None where the default or K decided. With a score, it is a
            tuple of all the rules that apply.

        Raises:
            NotFittedError: `fit` has not been called.
            DataError: A cell does not fit the type that its column had in `fit`.

        Example:
            >>> X, y = [["red", 1.0], ["red", 2.0], ["blue", 1.0], ["blue", 2.0]] * 3, [1, 1, 0, 0] * 3
            >>> model = RuleClassifier("exact").fit(X, y)
            >>> model.explain([["blue", 3.0]])
            [x0 = blue -> class = 0]
        """
        rows = self._apply(X)
        if isinstance(rows, RowScores):
            return [tuple(compress(self.rules_, row)) for row in (rows.states().T == 1).tolist()]
        rules = [None if v.rule is None else self.theory_.rules[v.rule] for v in rows.verdicts]
        return [rules[code] for code in rows.codes().tolist()]


def _unused(name: str, taken: Container[str]) -> str:
    while name in taken:
        name += "_"
    return name
