"""Reading a UVL feature model, with the models that it imports, as labelled formulas."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from abslogic.deadline import Deadline
from abslogic.errors import Error, LimitError, ParseError
from abslogic.formula import TRUE, Formula, Implies, Not, Predicate, compare
from abslogic.formula.declarations import WHOLE, Declaration, Domain
from abslogic.formula.recursion import Recursion, trampoline
from abslogic.formula.values import NUMBER
from abslogic.syntax.source import Source, Token, check_include, read_source
from abslogic.syntax.uvl_constraints import Constraints, Feature
from abslogic.syntax.uvl_groups import group_formulas, root_formula
from abslogic.syntax.uvl_lines import Document, FeatureLine, Node, mistake, read_document, unquoted

MAX_FEATURES = 200_000  # a few small files that import each other twice over could make billions


class Labelled(NamedTuple):
    """A group or a constraint, with the token at which errors point."""

    label: str
    formula: Formula
    source: Source
    token: Token
    declaration: Declaration | None = None  # which the formula needs first


class FeatureModel(NamedTuple):
    """The formulas of a model, the tree before the constraints, and the files that they are from."""

    formulas: list[Labelled]
    files: list[Path]


class _Module(NamedTuple):
    """One use of a file. `prefix` has the aliases that lead to it, and `chain` the files."""

    document: Document
    path: Path
    prefix: str
    chain: tuple[Path, ...]
    constraints: list[tuple[str, Node]]  # with their labels


def read_uvl(path: Path, deadline: Deadline) -> FeatureModel:
    """Read a model. Its labels are unique, and each feature is an atom of some formula."""
    return _Composer(deadline).compose(path)


class _Composer:
    def __init__(self, deadline: Deadline) -> None:
        self._deadline = deadline
        self._documents: dict[Path, Document] = {}
        self._modules: list[_Module] = []
        self._features: dict[str, Feature] = {}
        self._places: dict[str, tuple[Source, Token]] = {}
        self._formulas: list[Labelled] = []
        self._labels: Counter[str] = Counter()

    def compose(self, path: Path) -> FeatureModel:
        main = self._open(path, "", ())
        line = main.document.root
        root, lines = self._declare(main, line)
        self._state(*root_formula(root.selected), main.document.source, line.reference.token)
        trampoline(self._descend(root, lines))
        valued: set[str] = set()
        for module in self._modules:
            source, prefix = module.document.source, module.prefix
            top = self._features[prefix + module.document.root.reference.name]
            constraints = Constraints(source, prefix, top, self._features)
            formulas = [constraints.formula(node) for _, node in module.constraints]
            for name, token in constraints.valued.items():
                if name not in valued:
                    valued.add(name)
                    self._state_value(self._features[name], source, token)
            for (label, node), formula in zip(module.constraints, formulas):
                self._state(label, formula, source, node.token)
        return FeatureModel(self._formulas, list(self._documents))

    def _open(self, path: Path, prefix: str, within: tuple[Path, ...]) -> _Module:
        if path not in self._documents:
            self._documents[path] = read_document(read_source(path), self._deadline)
        document = self._documents[path]
        labelled = [(f"{prefix}constraint {n}", c) for n, c in enumerate(document.constraints, 1)]
        self._modules.append(_Module(document, path, prefix, check_include(path, within), labelled))
        return self._modules[-1]

    def _state(
        self,
        label: str,
        formula: Formula,
        source: Source,
        token: Token,
        declaration: Declaration | None = None,
    ) -> None:
        """Add a formula. A feature's second group of one kind gets a 2 in its label, and so on."""
        self._deadline.check()
        self._labels[label] += 1
        if self._labels[label] > 1:
            label += f" {self._labels[label]}"
        self._formulas.append(Labelled(label, formula, source, token, declaration))

    def _state_value(self, feature: Feature, source: Source, token: Token) -> None:
        """Declare a typed feature's number. As an attribute is, it is 0 without the feature."""
        domain = Domain.named(WHOLE if feature.type == "Integer" else NUMBER)
        formula = Implies(Not(feature.selected), compare([(1, feature.value)], "=", [(0, TRUE)]))
        label = f"{feature.selected.name}: {feature.type}"
        self._state(label, formula, source, token, Declaration(feature.value.name, domain))

    def _declare(
        self, module: _Module, line: FeatureLine
    ) -> tuple[Feature, list[tuple[_Module, FeatureLine]]]:
        """Make a feature, and list its lines: an imported root has one in each file."""
        source, reference = module.document.source, line.reference
        name = module.prefix + reference.name
        if name in self._features:
            other, token = self._places[name]
            first, second = sorted([other.place(token), source.place(reference.token)])
            hint = f"the other is at {first}; rename one"
            raise ParseError(f"two features are called {name}", hint=hint, place=second)
        if len(self._features) == MAX_FEATURES:
            message = f"a model has at most {MAX_FEATURES:,} features"
            raise LimitError(message, place=source.place(reference.token))
        lines = [(module, line)]
        while imported := self._imported(*lines[-1]):
            lines.append((imported, imported.document.root))
        attributes = {k: v for _, each in reversed(lines) for k, v in each.attributes.items()}
        self._features[name] = Feature(Predicate(name), lines[-1][1].type, attributes, [])
        self._places[name] = source, reference.token
        return self._features[name], lines

    def _imported(self, module: _Module, line: FeatureLine) -> _Module | None:
        """Open the model whose root a line names, as in `alias.Root`."""
        document, reference = module.document, line.reference
        aliases = [alias for alias in document.imports if reference.name.startswith(f"{alias}.")]
        if not aliases:
            if len(reference.parts) == 1:
                return None
            message = f"there is no import called {reference.name.rpartition('.')[0]}"
            hint = "list its file under imports; a name with a dot goes in double quotes"
            raise mistake(document.source, reference, message, hint)
        alias = max(aliases, key=len)
        words = document.imports[alias].parts
        path = module.path.parent / f"{'/'.join(map(unquoted, words))}.uvl"
        try:
            imported = self._open(path, f"{module.prefix}{alias}.", module.chain)
        except Error as error:
            error.place = error.place or document.source.place(words[0], words[-1])
            raise
        root = f"{alias}.{imported.document.root.reference.name}"
        if reference.name != root:
            message = f"{reference.name} is not the root of {path.name}"
            raise mistake(document.source, reference, message, f"a model is imported whole: {root}")
        return imported

    def _descend(
        self, feature: Feature, lines: list[tuple[_Module, FeatureLine]]
    ) -> Recursion[None]:
        """State a feature's groups, and all that is under them."""
        for module, line in lines:
            label = f"{feature.selected.name}: constraint"
            module.constraints.extend((label, node) for node in line.constraints)
            for group in line.groups:
                members = [self._declare(module, child) for child in group.features]
                feature.children.extend(child for child, _ in members)
                children = [child.selected for child, _ in members]
                for labelled in group_formulas(feature.selected, group.kind, children):
                    self._state(*labelled, module.document.source, group.token)
                for member in members:
                    yield self._descend(*member)
