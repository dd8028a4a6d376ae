"""Dates and times as English words."""

import re
from collections.abc import Callable

from seesay.language.numbers import cardinal, ordinal, pair, year

Match = re.Match[str]
Rules = dict[str, Callable[[Match], str]]  # a pattern -> the words for what fits it

MONTHS = (  # noqa: SIM905
    "January February March April May June July August September October November December"
).split()

_MONTH = "|".join(  # in small letters, "may" and "march" are verbs
    f"(?-i:{name}|{name.upper()})" if name in ("May", "March") else name
    for name in [*MONTHS, "sept", *(month[:3] for month in MONTHS)]
)
_DAY = r"(0?[1-9]|[12]\d|3[01])(?:st|nd|rd|th)?"
_YEAR = r"(?:[ -]?(\d{4})\b|-?(\d\d)\b)?"
_MINUTES = r"(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d))?"
_HALF = r" ?(?P<half>[ap])(?:m\b|\.m\b\.?)"


def _month(name: str) -> str:
    return next(month for month in MONTHS if month.lower().startswith(name.lower()))


def _year(text: str) -> str:
    return year(int(text)) if len(text) == 4 else pair(int(text))


def _date(month: str, day: str, in_year: str) -> str | None:
    if not (1 <= int(month) <= 12 and 1 <= int(day) <= 31):
        return None
    return f"{MONTHS[int(month) - 1]} {ordinal(int(day))} {_year(in_year)}"


def _numeric_date(match: Match) -> str:
    first, second, last = match[1], match[3], match[4]
    readings = {_date(first, second, last), _date(second, first, last)} - {None}
    if len(readings) == 1:
        return str(readings.pop())
    return f"{cardinal(int(first))}, {cardinal(int(second))}, {_year(last)}"


def _day_and_month(match: Match) -> str:
    in_year = match[3] or match[4]
    words = f"the {ordinal(int(match[1]))} of {_month(match[2])}"
    return f"{words} {_year(in_year)}" if in_year else words


def _time(match: Match) -> str:
    hours, minutes, half = int(match["hours"]), int(match["minutes"] or 0), match["half"]
    on_the_hour = "" if half else "o'clock" if 1 <= hours <= 12 else "hundred"
    words = f"{cardinal(hours)} {pair(minutes) if minutes else on_the_hour}"
    if seconds := int(match["seconds"] or 0):
        words += f" and {cardinal(seconds)} seconds"
    # "A" alone would be read as the article.
    return f"{words} {'eigh' if half in 'aA' else 'pee'} em" if half else words


DATE_RULES: Rules = {
    # 2026-03-25, 25/03/26 and 03/2026
    r"\b(\d{4})([-/.])(\d\d?)\2(\d\d?)\b": lambda m: _date(m[3], m[4], m[1]) or m[0],
    r"(?<![\d./-])(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)\b(?!\2\d)": _numeric_date,
    r"\b(0?[1-9]|1[0-2])/((?:19|20)\d\d)\b": lambda m: f"{MONTHS[int(m[1]) - 1]} {_year(m[2])}",
    # 25 Mar 2026, March 25 and Mar 2026
    rf"(?<![\d.,:])(?:\bthe )?{_DAY}[ -]?(?:of )?({_MONTH})(?![a-z]){_YEAR}": _day_and_month,
    rf"\b({_MONTH})\.? {_DAY}\b(?![:.]\d)": lambda m: f"{_month(m[1])} {ordinal(int(m[2]))}",
    rf"\b({_MONTH})\.?[ -]?(?=\d{{4}}\b)": lambda m: _month(m[1]),
    # 9am-5pm, 5.30 p.m. and 17:30
    r"(?:(?<=[\d ][ap]m)|(?<=:\d\d)) ?[-–] ?(?=\d)": lambda m: "to",
    rf"(?<![\d.:])(?P<hours>1[0-2]|0?\d)(?:[:.]{_MINUTES})?{_HALF}": _time,
    rf"(?<![\d.:])(?P<hours>[01]?\d|2[0-4]):{_MINUTES}(?P<half>)(?!\d)": _time,
}
YEAR_RULES: Rules = {
    # the 1990s, and 1999
    r"\b((?:1\d|20)?[1-9]0|1\d00|2000)'?s\b": lambda m: re.sub("y$", "ie", _year(m[1])) + "s",
    r"(?<![\d.,])(?:1[5-9]|20)\d\d(?![.,]?\d)": lambda m: _year(m[0]),
}
