"""The sympy symbol for a part that sympy cannot express. Apart, because sympy is slow to import."""

from __future__ import annotations

from typing import Any

import sympy

from abslogic.formula.nodes import Formula


class FormulaSymbol(sympy.Symbol):  # type: ignore[misc]
    __slots__ = ("formula",)

    def __new__(cls, formula: Formula) -> Any:
        symbol = sympy.Symbol.__xnew__(cls, str(formula))
        symbol.formula = formula
        return symbol

    def __getnewargs_ex__(self) -> tuple[tuple[Formula], dict[str, Any]]:
        return (self.formula,), {}
