"""Claims as properties over generated theories: the papers', and your own.

A claim is a function of a `Case`. It draws what it needs, calls `case.assume` on its premise, and
returns whether its conclusion holds.
"""

from abslogic.verify.cases import Case
from abslogic.verify.checking import Claim, Results, check, claim
from abslogic.verify.transcript import Example

__all__ = ["Case", "Claim", "Example", "Results", "check", "claim"]
