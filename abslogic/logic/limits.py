"""Refusals that come before memory runs out, since the solver would then abort the process."""

from __future__ import annotations

from abslogic.errors import LimitError
from abslogic.syntax.memory import usable_gigabytes

MAX_INSTANCES = 2_000_000
SIZE_PER_GB = 500_000


def check_size(size: int) -> None:
    """Refuse this many variables and clauses if memory may not hold them."""
    if size > SIZE_PER_GB and size > (most := SIZE_PER_GB * usable_gigabytes()):
        raise LimitError(
            f"this takes more than {most:,} variables and clauses, "
            f"which is the limit with {usable_gigabytes()} GB of memory",
            hint="keep facts about many individuals in a table, or allow more memory",
        )


def check_instances(size: int, individuals: int) -> None:
    """Refuse to copy quantified formulas with this many literals for so many individuals."""
    if size * individuals > MAX_INSTANCES:
        raise LimitError(
            f"this needs the quantified formulas spelt out for each of {individuals:,} "
            f"individuals, which takes more than {MAX_INSTANCES:,} literals",
            hint="ask about one individual with entails, or keep facts about many in a table",
        )
