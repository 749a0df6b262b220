"""Which descriptions entail which."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from abslogic.data.bits import Array
from abslogic.data.evaluator import Evaluator
from abslogic.induction.task import described_by

_MOST_PAIRS = 2**22


def entailed_by(
    evaluator: Evaluator, general: Array, specific: Array, ignore: Collection[str] = ()
) -> Array:
    """For each `general` row, a `specific` one of which all its cells are true, or -1.

    The general rows are split into a trie, a column at a time. A specific row follows the branch
    of its own value and the branch for unknown, so complete tables cost one pass.
    """
    names = sorted(
        described_by(evaluator, ignore), key=lambda n: evaluator.table.columns[n].unknowns
    )
    found = np.full(len(general), -1, np.intp)
    codes: dict[str, tuple[Array, Array, int]] = {}
    # Each piece of work: its column, general positions and nodes, specific rows and nodes.
    stack = [(0, np.arange(len(general)), _root(general), specific, _root(specific))]
    while stack:
        depth, members, nodes, rows, reached = stack.pop()
        evaluator.background.clock.check()
        if not len(members) or not len(rows):
            continue
        if depth == len(names):
            witness = np.full(int(max(nodes.max(), reached.max())) + 1, -1, np.intp)
            witness[reached[::-1]] = rows[::-1]
            found[members] = witness[nodes]
            continue
        if len(rows) > max(_MOST_PAIRS, len(specific)):
            middle = np.median(reached)
            for side in (np.less_equal, np.greater) if middle < reached.max() else ():
                own, other = side(nodes, middle), side(reached, middle)
                stack.append((depth, members[own], nodes[own], rows[other], reached[other]))
            if middle < reached.max():
                continue
        name = names[depth]
        if name not in codes:
            cells, values = evaluator.table.columns[name].levels()
            codes[name] = cells, evaluator.completed(name), len(values)
        cells, completed, unknown = codes[name]
        keys, nodes = np.unique(
            nodes * (unknown + 1) + cells[general[members]], return_inverse=True
        )
        wanted = reached * (unknown + 1) + completed[rows]
        if evaluator.is_open(name):
            known = completed[rows] != unknown
            wanted = np.concatenate([wanted, reached[known] * (unknown + 1) + unknown])
            rows = np.concatenate([rows, rows[known]])
        reached = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        matched = keys[reached] == wanted
        rows, reached = rows[matched], reached[matched]
        alive = np.bincount(reached, minlength=len(keys)).astype(bool)[nodes]
        stack.append((depth + 1, members[alive], nodes[alive], rows, reached))
    return found


def _root(rows: Array) -> Array:
    return np.zeros(len(rows), np.intp)
