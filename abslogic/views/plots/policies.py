"""Consultations, gaps, clashes and differences as pictures."""

from __future__ import annotations

from matplotlib.figure import Figure

from abslogic.errors import Error
from abslogic.logic.consultation import Consultation
from abslogic.logic.decisions import Agreement, Completeness
from abslogic.views import derived
from abslogic.views.plots import draw
from abslogic.views.plots.logic import draw_derivations
from abslogic.views.plots.models import draw_models
from abslogic.views.policies import findings


@draw.register
def _(answer: Consultation, figure: Figure) -> None:
    if (explanation := derived(answer)) is None:
        raise Error("the case settles nothing, so there is nothing to draw")
    draw_derivations(figure, explanation.derivations, "settled", len(findings(answer)))


@draw.register
def _(answer: Completeness, figure: Figure) -> None:
    if explanation := derived(answer):
        draw_derivations(figure, explanation.derivations, "clash")
    elif answer.gap_case is not None:
        draw_models(figure, f"a case that leaves {answer.goal} open", [answer.gap_case])
    else:
        raise Error("there is no gap and no clash to draw")


@draw.register
def _(answer: Agreement, figure: Figure) -> None:
    breach = answer.only_here or answer.only_there
    if answer.case is not None:
        draw_models(figure, f"a case in which the two disagree on {answer.goal}", [answer.case])
    elif answer.holds or breach is None:
        raise Error("the two agree, so there is nothing to draw")
    else:
        side = "the knowledge" if answer.only_here else answer.file
        draw_models(figure, f"a model of {side} that breaks {breach.premise}", [breach.model])
