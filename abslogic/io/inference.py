"""Infer a column's type and notation from its distinct texts.

What the texts leave open is never guessed. The column gets a `doubt`: an error that names the
option to add, which `load` shows as a warning and a query on the column raises.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from abslogic.errors import DataError
from abslogic.formula.values import DATE, NUMBER, TEXT, YES_NO, quote, spell_name
from abslogic.io import numerals
from abslogic.io.cells import narrowed
from abslogic.io.numerals import PADDED_CODE, flags
from abslogic.io.options import Options
from abslogic.io.parsing import TooLong, doubt, doubt_of_mark, parse, remedies
from abslogic.io.texts import Texts
from abslogic.table.bits import Array
from abslogic.table.columns import Column, TextColumn, YesNoColumn
from abslogic.table.notation import Notation
from abslogic.table.ordered import DAY, OrderedColumn

SPELLINGS = (
    {"true": True, "false": False, "t": True, "f": False},
    {"yes": True, "no": False, "y": True, "n": False},
)
_LETTER_CODE = r"^[A-Z][A-Z0-9]{1,4}$"
_PLACEHOLDER = r"^[-–—−.*_?/]+$"
_QUANTITY = r"^[-+~]?\d+([.,]\d+)*( ?[a-zA-Zµ°][a-zA-Z/²³]{0,4}\.?|\*+)$"  # such as 33g
# A label for several numbers, such as 5more or 0-4, or for a place or a subclass, such as 2b.
_LABEL = (
    r"(?i)more|less|plus|over|under|above|below|other|^[<>≤≥]|\+$|\d ?(-|–|to) ?\d"
    r"|^\d+([a-e]|st|nd|rd|th)$"
)
FEW_LABELS, _FEW_NUMBERS, _RARE = 16, 3, 0.05


class Origin(NamedTuple):
    """What the source of a table says of its columns of text.

    A grid has nothing but text, while a frame has types and nulls. `separators` are those of the
    files, and `stated` the types that they declare. `marks` finds the columns' `shown_marks`.
    """

    is_grid: bool = False
    separators: frozenset[str | None] = frozenset()
    stated: Mapping[str, str] = {}
    marks: Callable[[], set[str]] = set

    def declaring(self, options: Options) -> Options:
        """Declare the columns that the file states to be numbers, so that 1 and 0 stay such."""
        numbers = [name for name, kind in self.stated.items() if kind == NUMBER]
        undeclared = [name for name in numbers if name not in options.kinds]
        return replace(options, number=(*options.number, *undeclared))


def shown_marks(columns: Iterable[Texts]) -> set[str]:
    """Collect the decimal marks of the columns whose numbers fit only one."""
    return {cells.points[0] for cells in columns if len(cells.points) == 1}


def infer(cells: Texts, options: Options, origin: Origin) -> Column:
    """Make a column of the declared type, or else of the first type that fits all cells."""
    declared, stated = options.kinds.get(cells.name), origin.stated.get(cells.name)
    if stated and declared in (None, TEXT):
        cells = cells.under(replace(cells.notation, is_verbatim=True))
        flag = _yes_no(cells, lone=True) if stated == YES_NO and not declared else None
        return flag or _text(cells)
    column = None
    if declared != TEXT and len(cells.texts):
        is_time = declared is not None or cells.name == options.time
        column = _times_of_day(cells) if is_time else None
        if not declared:
            column = column or _yes_no(cells)
        if declared == NUMBER and options.keeps_misfits and not (column or cells.points):
            return _text(cells)
        if declared != DATE:
            column = column or _numbers(cells, declared, origin)
        if declared != NUMBER:
            column = column or _dates(cells, declared, is_time, options.keeps_misfits)
    return column or _plain_text(cells, declared, origin)


def _yes_no(cells: Texts, *, lone: bool = False) -> Column | None:
    """Try the cells as yes/no. A column of only F or N counts just with `lone`."""
    texts = cells.texts[:33].to_pylist()
    words = set(map(str.lower, texts))
    for spelling in SPELLINGS if len(texts) <= 32 else ():
        if spelling.keys() >= words and (lone or words not in ({"f"}, {"n"})):
            column = parse(cells, YES_NO, cells.notation)
            assert isinstance(column, YesNoColumn)
            written = {spelling[text.lower()]: text for text in texts}
            pair = written.get(False, ""), written.get(True, "")
            return replace(column, spelling=spelling, words=pair)
    return None


def _times_of_day(cells: Texts) -> Column | None:
    """Try the cells as times of day, which become seconds since midnight."""
    if not numerals.has(cells.figures[:1], numerals.TIME_OF_DAY):
        return None
    return parse(cells, NUMBER, replace(cells.notation, is_time_of_day=True, point="."))


def _numbers(cells: Texts, declared: str | None, origin: Origin) -> Column | None:
    """Try the cells as numbers. Codes such as 02134 and very long keys are none."""
    if not cells.points and declared:
        raise DataError(f"{cells.first_cell(cells.words)}, which is no number", about=cells.name)
    if not cells.points or (not declared and numerals.has(cells.texts, PADDED_CODE)):
        return None
    point, unsettled = _decimal_mark(cells, origin)
    with suppress(TooLong):  # they are keys, which text keeps apart
        notation = cells.notation.of_numbers(cells.texts, point)
        column = parse(cells, NUMBER, notation, is_checked=True)
        unsettled = unsettled or (None if declared else _doubt_of_units(cells, column))
        column = replace(column, doubt=unsettled, notation=_noting_twins(cells, column))
        return column if declared else narrowed(column)
    return None


def _decimal_mark(cells: Texts, origin: Origin) -> tuple[str, DataError | None]:
    """Choose the decimal mark, with a doubt if it is open.

    Other columns can settle 1,234. They never make a thousand of 1.234.
    """
    points, given = cells.points, cells.notation.point
    if given is not None:
        return given if given in points else points[0], None
    if not numerals.has_character(cells.figures, "[.,]"):
        return ".", None
    is_mixed = ";" in origin.separators and len(origin.separators) > 1
    if len(points) == 1 or is_mixed:
        return points[0], doubt_of_mark(cells, ".,") if is_mixed else None
    has_dots, has_commas = (numerals.has_character(cells.figures, m) for m in (r"\.", ","))
    is_workbook = origin.is_grid and None in origin.separators  # its texts are as they were typed
    if not has_commas and origin.separators <= {",", None} and not is_workbook:
        return ".", None
    shown = origin.marks()
    if shown == {"."} or (shown == {","} and not has_dots):
        return min(shown), None
    dots_are_open = "," in shown or ";" in origin.separators
    return ".", doubt_of_mark(cells, ".," if dots_are_open else ",")


def _doubt_of_units(cells: Texts, column: Column) -> DataError | None:
    """Doubt mixed units: `12%` beside `0.12`, or `$5` beside `€5`, but not `$5` beside `5`."""
    signs = [sign for sign in column.notation.symbols if sign in numerals.UNITS]
    if not signs or (len(signs) == 1 and signs != ["%"]):
        return None
    sign, name = "%" if "%" in signs else signs[0], spell_name(cells.name)
    faulty = ~cells.matching(f"[{sign}]") & cells.matching("[1-9]")
    hint = f"correct it, or add to the load: number {name} to drop the signs, or text {name}"
    return doubt(cells, faulty, f"lacks the {sign} that others have", hint)


def _noting_twins(cells: Texts, column: Column) -> Notation:
    """Add to the notation two texts that became one number, such as 1.1 and 1.10, if any did."""
    assert isinstance(column, OrderedColumn)
    point = column.notation.point or "."
    if not numerals.may_have_twins(cells.figures, point):
        return column.notation
    numbers = np.empty(len(cells.written) + 1, column.data.dtype)
    numbers[cells.indices] = column.data
    twins = numerals.twins(cells.figures, numbers[:-1][~cells.absent], point)
    return replace(column.notation, twins=twins)


def _dates(cells: Texts, declared: str | None, is_time: bool, keeps_misfits: bool) -> Column | None:
    """Try the cells as dates. If only most are dates, make text with a doubt."""
    is_monthly = is_time and numerals.looks_like_date(cells.texts[0].as_py(), "months")
    if not (declared or is_monthly or cells.may_be_dates()):
        return None
    shapes = tuple(pc.utf8_upper(numerals.shapes(cells.texts).unique()).to_pylist())
    notation = replace(
        cells.notation,
        shapes=shapes,
        is_monthly=is_monthly,
        # Numbers of fewer digits are rather years.
        has_serials=bool(declared) and any(shape[:5] == "99999" for shape in shapes),
    )
    year_first, order = None, notation.date_order
    if not all(shape.startswith("9999") for shape in shapes):
        shown = numerals.shown_order(*numerals.days_and_months(cells.texts))
        order = notation.date_order or shown
        year_first = None if notation.date_order else _doubt_of_year_first(cells, shown)
        is_open = shown is None and notation.date_order is not None
        order = "ymd" if year_first else order
        notation = replace(notation, date_order=order, is_order_open=is_open)
    column = parse(cells, DATE, notation)
    if column.doubt is None:
        return replace(column, doubt=year_first)
    strays = cells.spread(np.ones(len(cells.texts), bool), False) & ~column.is_known()
    if not strays.any():
        return replace(column, doubt=year_first or column.doubt)
    if declared and keeps_misfits:
        # Cells that are no dates become unknown, but only if no date leaves its century or
        # its order of day and month in doubt. A column keeps just one doubt, here the strays'.
        has_year = cells.spread(cells.matching(r"^\d{4}" if order is None else r"\d{4}"), True)
        if (has_year | strays).all():
            return replace(column, doubt=None)
    if declared:
        raise column.doubt
    is_mostly_dates = 2 * len(np.unique(cells.indices[strays])) < len(cells.texts)
    return replace(_text(cells), doubt=column.doubt) if is_mostly_dates else None


def _doubt_of_year_first(cells: Texts, shown: str | None) -> DataError | None:
    """Doubt dates such as 24/03/31, if they lie closer together with the year first."""
    faulty = cells.matching(r"^\d\d[-/.]\d\d?[-/.]\d\d($|[ Tt,])")
    if not faulty.all():
        return None
    by_year, others = (numerals.read_dates(cells.texts, order) for order in ("ymd", shown))
    if np.isnat(by_year).any() or np.ptp(others.astype(DAY)) <= np.ptp(by_year.astype(DAY)):
        return None
    hint = "add 'dates ymd', 'dates dmy' or 'dates mdy' to the load"
    return doubt(cells, faulty, "could have the year first or last", hint)


def _text(cells: Texts) -> TextColumn:
    column = parse(cells, TEXT, cells.notation.of_texts(cells.written, cells.cleaned))
    assert isinstance(column, TextColumn)
    return column


def _plain_text(cells: Texts, declared: str | None, origin: Origin) -> Column:
    """Make text of cells that fit no other type.

    NA may be a value there. The column is doubted if it looks like numbers with bad cells, or if
    values differ only in letter case.
    """
    name = spell_name(cells.name)
    markers = cells.markers() if cells.notation.missing is None else []
    kept, unsettled = [], None
    if markers and not origin.is_grid and cells.has_nulls():  # that is how it says unknown
        kept = markers
    elif "NA" in markers and 2 * cells.matching(_LETTER_CODE).sum() > len(cells.texts):
        kept = ["NA"]
    with_markers = cells.under(replace(cells.notation, kept=(*cells.notation.kept, *kept)))
    column = _text(with_markers)
    if declared == TEXT:
        return column
    if kept and origin.is_grid:
        hint = f'add to the load: text {name} if it is a code, or missing "NA" if it means unknown'
        unsettled = doubt(with_markers, with_markers.matching("^NA$"), "could be a code", hint)
    words, stray = cells.words, ""
    if words.any() and not words.all():
        stray = f"{cells.first_cell(words)}, which is no number; {remedies(cells)}"
        if _is_spoilt_numbers(cells, words):
            unsettled = doubt(cells, words, "is no number")
    elif cells.may_be_figures() and numerals.has(cells.figures[:1], numerals.TIME_OF_DAY):
        stray = f"to read times of day as seconds since midnight, add to the load: number {name}"
    elif len(words) and numerals.looks_like_date(cells.texts[0].as_py(), "months"):
        stray = f"to read months as dates, add to the load: date {name}"
    return replace(column, stray=stray, doubt=unsettled or _doubt_of_case(with_markers, column))


def _is_spoilt_numbers(cells: Texts, words: Array) -> bool:
    """Tell numbers with some bad cells from categories such as 2, 4, 5more.

    Categories have a few whole numbers, beside words that label other such numbers.
    """
    numbers = np.count_nonzero(~words)
    is_many = numbers > _FEW_NUMBERS
    if is_many and cells.rows(words) <= max(1, _RARE * cells.rows(words | ~words)):
        return True
    labels = words & cells.matching(_LABEL)
    quantities = words & ~labels & cells.matching(_QUANTITY)
    rest = words & ~quantities
    are_few_words = int(rest.sum()) <= min(int((~rest).sum()), FEW_LABELS)
    is_mostly_figures = are_few_words or (is_many and cells.rows(rest) < cells.rows(~rest))
    fractions = ~words & cells.matching(r"[.,]\d*[1-9]")
    most_categories = FEW_LABELS if (labels == words).all() else _FEW_NUMBERS
    measures = quantities | fractions | cells.matching(_PLACEHOLDER)
    is_measured = measures.any() or numbers > most_categories
    return bool(is_mostly_figures and is_measured and not cells.matching(PADDED_CODE).any())


def _doubt_of_case(cells: Texts, column: TextColumn) -> DataError | None:
    """Doubt two values that differ only in letter case, and point at the rarer."""
    seen: dict[str, str] = {}
    for value in column.values:
        other = seen.setdefault(value.casefold(), value)
        if other != value:
            places = {text: flags(pc.equal(cells.texts, text)) for text in (value, other)}
            rare, usual = sorted(places, key=lambda text: cells.rows(places[text]))
            name = spell_name(cells.name)
            return DataError(
                f"{cells.first_cell(places[rare])}, and others have {quote(usual)}",
                hint=f"add to the load: fold {name} if they are the same, or text {name} if not",
            )
    return None
