"""The scorecard of a private dialogue as a picture."""

from abslogic.dialogue.private.protocol import PrivateDialogue
from abslogic.views.plots import draw
from abslogic.views.plots.scorecard import draw_card

draw.register(PrivateDialogue, lambda answer, figure: draw_card(answer.theory, figure))
