"""Dates in every usual spelling, against the standard library's writing of them."""

import random
from datetime import UTC, date, datetime, timedelta, timezone

import pytest

from abslogic.io.numerals import days_and_months, looks_like_date, read_dates, shown_order

DAYS = {
    "dmy": [
        "%d/%m/%Y",
        "%d.%m.%y",
        "%d. %m. %Y",
        "%d-%m-%y",
        "%a %d/%m/%Y",
        "%d %b %Y",
        "%d-%b-%y",
    ],
    "mdy": ["%m/%d/%Y", "%m/%d/%y", "%Y/%m/%d", "%A, %B %d, %Y", "%b. %dth %Y", "%d %B, %Y"],
}
TIMES = [" %H:%M", "T%H:%M:%S", ", %I:%M %p", " %I:%M:%S%p", " %H:%M:%S.%f", " %H:%M %z", ""]


@pytest.mark.parametrize("order", DAYS)
def test_a_column_of_mixed_spellings_reads_as_strptime_reads_each(order):
    chance, texts, expected = random.Random(0), [], []
    for _ in range(3000):
        zone = timezone(timedelta(minutes=30 * chance.randint(-20, 20)))
        moment = datetime(2000, 1, 1, tzinfo=zone) + timedelta(days=chance.uniform(0, 11000))
        spelling = chance.choice(DAYS[order]) + chance.choice(TIMES)
        texts.append(chance.choice([str, str.upper])(moment.strftime(spelling)))
        read = datetime.strptime(texts[-1], spelling)
        expected.append(read.astimezone(UTC).replace(tzinfo=None) if read.tzinfo else read)
    assert all(map(looks_like_date, texts))
    assert shown_order(*days_and_months(texts)) == order
    assert read_dates(texts, order).tolist() == expected


def test_what_no_calendar_or_clock_has_is_no_date():
    days = ["29/02/2023", "31/04/2024", "0/1/2024", "13/13/2024", "1/1/0000", "1.2.24", "", "soon"]
    times = ["24:00", "10:60", "10:00:60", "13:00 pm", "10:00+25:00"]
    texts = [*days, "1 Marx 2024", *[f"1/1/2024 {time}" for time in times], "29/2/2024"]
    *others, leap = read_dates(texts, "dmy").tolist()
    assert (set(others), leap.date()) == ({None}, date(2024, 2, 29))
