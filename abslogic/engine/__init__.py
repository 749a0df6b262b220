"""The engine: the state, and a thin method for each statement.

Methods import what they need when they are first called, so that logic alone starts quickly.
"""

from abslogic.engine.arguments import ArgumentStatements
from abslogic.engine.exports import Exports
from abslogic.engine.housekeeping import Housekeeping
from abslogic.engine.induction import InductionStatements
from abslogic.engine.logic import LogicStatements
from abslogic.engine.probability import ProbabilityStatements
from abslogic.engine.saving import Saving
from abslogic.engine.scripts import Scripts
from abslogic.engine.tables import TableStatements
from abslogic.engine.theories import TheoryStatements


class Engine(
    LogicStatements,
    TableStatements,
    ProbabilityStatements,
    InductionStatements,
    TheoryStatements,
    ArgumentStatements,
    Scripts,
    Exports,
    Saving,
    Housekeeping,
):
    """A knowledge base with its tables. Each statement is a method that takes text or formulas.

    `time_limit` is in seconds, for each statement. Past it a method raises `OutOfTime`.
    `memory` is the budget in gigabytes for tables that are read in batches. With a Dask `client`,
    or a scheduler's address, files are loaded onto the workers of that cluster.

    >>> engine = Engine()
    >>> engine.know("rain -> wet")
    >>> engine.entails("wet", given=["rain"]).verdict
    'entailed'
    """
