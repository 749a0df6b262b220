"""Which rules of nonmonotonic reasoning do `derivable` and `follows` obey?

python examples/conjectures.py
"""

from abslogic.formula import And
from abslogic.formula.rewrite import negate
from abslogic.verify import check, claim


def by_derivation(case):
    """a |~ b: of the rows that are a, some are b and none is ~b."""
    case.table("delta", [case.example(total=True), *case.examples(total=False, least=0)])
    return lambda given, head: bool(case.ask("derivable", And(*given) >> head))


def by_following(case):
    return lambda given, head: case.follows(head, *given)


def rules_for(name, relation):
    def draw(case):
        infers = relation(case)
        a = case.several(case.literal, 5 if name == "follows" else 1, least=1)
        return infers, a, case.literal(), case.literal()

    @claim("from a |~ b and a |~ c, a, b |~ c", name, effort=10)
    def cautious_monotony(case):
        infers, a, b, c = draw(case)
        case.assume(infers(a, b) and infers(a, c))
        return infers([*a, b], c)

    @claim("from a |~ b and a, b |~ c, a |~ c", name, effort=10)
    def cut(case):
        infers, a, b, c = draw(case)
        case.assume(infers(a, b) and infers([*a, b], c))
        return infers(a, c)

    @claim("from a |~ c and not a |~ ~b, a, b |~ c", name, effort=10)
    def rational_monotony(case):
        infers, a, b, c = draw(case)
        case.assume(infers(a, c) and not infers(a, negate(b)))
        return infers([*a, b], c)

    return cautious_monotony, cut, rational_monotony


print(check(*rules_for("derivable", by_derivation), *rules_for("follows", by_following)))
