"""English text with its prices, measures, dates, times and abbreviations written out as they are said."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

from seesay.language.inventories import packaged_table
from seesay.language.numbers import (
    NUMBER,
    amount,
    cardinal,
    digits,
    fraction,
    ordinal,
    pair,
    whole_and_decimals,
    year,
)

Match = re.Match[str]

MONTHS = (  # noqa: SIM905
    "January February March April May June July August September October November December"
).split()
CURRENCIES = {
    "$": ("dollar", "dollars", "cent", "cents"),
    "£": ("pound", "pounds", "penny", "pence"),
    "€": ("euro", "euros", "cent", "cents"),
    "₹": ("rupee", "rupees", "paisa", "paise"),
    "¥": ("yen", "yen", "", ""),
    "₩": ("won", "won", "", ""),
    "₦": ("naira", "naira", "", ""),
}
SIGNS = {"&": "and", "%": "percent", "+": "plus", "=": "equals", "@": "at", "°": "degrees"}
SIGNS |= {"×": "times", "÷": "divided by", "±": "plus or minus", "≤": "at most", "≥": "at least"}
SIGNS |= {sign: names[1] for sign, names in CURRENCIES.items()}

_TITLES = {"dr": ("doctor", "drive"), "st": ("saint", "street")}
_SCALES = {"k": "thousand", "m": "million", "bn": "billion"}
_MONTH = "|".join(  # in small letters, "may" and "march" are verbs
    f"(?-i:{name}|{name.upper()})" if name in ("May", "March") else name
    for name in [*MONTHS, "sept", *(month[:3] for month in MONTHS)]
)
_CURRENCY = f"[{''.join(CURRENCIES)}]"
_SCALE = r"(?: ?(?P<scale>thousand|million|billion|trillion|(?<! )(?:k|m|bn))\b)?"
_NO_NAME = r"(?:a|an|and|at|by|for|in|is|near|of|on|the|to|with)\b"


def spelled_out(text: str) -> str:
    """What can be read in two ways, such as the date 03/04/2026, is read as it stands."""
    words = text.lower().replace(",", " ").rstrip(" .").split()
    if all(word.isalpha() and word not in _abbreviations() and word not in _TITLES for word in words):
        return text
    text = re.sub("[℃℉µ０-９]", lambda match: unicodedata.normalize("NFKC", match[0]), text)
    for pattern, rule in _rules():
        text = pattern.sub(rule, text)
    return re.sub(r" (?=[,;:.!?](?: |$))", "", " ".join(text.split()))


@cache
def _units() -> dict[str, list[str]]:
    return {sign: names for sign, *names in packaged_table("english_units")}


@cache
def _abbreviations() -> dict[str, str]:
    return {row[0]: row[1] for row in packaged_table("english_abbreviations")}


def _is_one_thing(match: Match) -> bool:
    """In "a £20 note" and "a 5 kg bag", the unit is singular."""
    before, after = match.string[max(match.start() - 4, 0) : match.start()], match.string[match.end() :][:8]
    is_counted = re.search(r"\ban? $", before, re.IGNORECASE) and re.match(r"[ -]\w", after)
    return bool(is_counted or re.match(r" (?:note|bill|coin)s?\b", after, re.IGNORECASE))


def _money(match: Match) -> str:
    one, many, cent, cents = CURRENCIES[match["sign"]]
    whole, decimals = whole_and_decimals(match["number"])
    many = one if _is_one_thing(match) else many
    if scale := match["scale"]:
        return f"{amount(match['number'])} {_SCALES.get(scale.lower(), scale)} {many}"
    if len(decimals) > 2 or len(whole) > 15 or (decimals and not cent):
        return f"{amount(match['number'])} {many}"
    large, small = int(whole or 0), int(decimals.ljust(2, "0"))
    parts = [f"{cardinal(large)} {one if large == 1 else many}"] if large or not small else []
    parts += [f"{cardinal(small)} {cent if small == 1 else cents}"] if small else []
    return " and ".join(parts)


def _unit(sign: str, is_one: bool) -> str:
    one, many = _units().get(sign) or _units()[sign.lower()]
    return one if is_one else many


def _measure(match: Match) -> str:
    unit = _unit(match["unit"], match["number"] == "1" or _is_one_thing(match))
    return f"{amount(match['number'])} {unit}" + " per" * bool(match["per"])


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
    return f"the {ordinal(int(match[1]))} of {_month(match[2])} {_year(in_year) if in_year else ''}"


def _time(match: Match) -> str:
    hours, minutes, half = int(match["hours"]), int(match["minutes"] or 0), match["half"]
    on_the_hour = "" if half else "o'clock" if 1 <= hours <= 12 else "hundred"
    words = f"{cardinal(hours)} {pair(minutes) if minutes else on_the_hour}"
    words += f" and {cardinal(seconds)} seconds" if (seconds := int(match["seconds"] or 0)) else ""
    # "A" alone would be read as the article.
    return f"{words} {'eigh' if half in 'aA' else 'pee'} em" if half else words


def _fraction(match: Match) -> str:
    whole, above, below = match[1], int(match[2]), int(match[3])
    if above >= below:
        return match[0]
    if whole:
        return f"{whole} and {re.sub('^one half', 'a half', fraction(above, below))}"
    return fraction(above, below)


def _title_or_street(match: Match) -> str:
    """A name follows a doctor or a saint, and comes before a drive or a street."""
    title, street = _TITLES[match[1].lower()]
    before, after = match.string[: match.start()][-40:], match.string[match.end() :][:20]
    has_name_after = re.match(rf"\s*(?!{_NO_NAME})[^\W\d]", after, re.IGNORECASE)
    has_name_before = re.search(r"(?:\d\w* (?:[A-Z]\w+ )+|\d(?:st|nd|rd|th) )$", before)
    if re.search(r"[A-Z]\w+ $", before) and not re.match(r"\s*[A-Z]", after):
        return street
    is_title = has_name_after and not has_name_before
    return title if is_title or not before or re.search(r"\b(?:a|the) $", before, re.IGNORECASE) else street


@cache
def _rules() -> list[tuple[re.Pattern[str], Callable[[Match], str]]]:
    """In order: each rule takes its own digits out of the later ones' way."""
    number = f"(?P<number>{NUMBER})"
    by_length = sorted(_units(), key=len, reverse=True)
    # A lone letter is a unit only in its own case: "5 m", but not "5 M".
    unit = "|".join(re.escape(sign) if sign[1:] else f"(?-i:{re.escape(sign)})" for sign in by_length)
    short = "|".join(map(re.escape, _abbreviations()))
    day = r"(0?[1-9]|[12]\d|3[01])(?:st|nd|rd|th)?"
    in_year = r"(?:[ -]?(\d{4})\b|-?(\d\d)\b)?"
    seconds = r"(?::(?P<seconds>[0-5]\d))?"
    half = r" ?(?P<half>[ap])(?:m\b|\.m\b\.?)"
    rules: list[tuple[str, Callable[[Match], str]]] = [
        (r"[¼-¾⅐-⅞]", lambda m: unicodedata.normalize("NFKC", m[0]).replace("⁄", "/")),
        (r"\b\d{1,3}(?:\.\d{3})+,\d\d\b", lambda m: m[0].replace(".", "")),
        (r"(?<![\w'-])(dr|st)\b\.?", _title_or_street),
        (rf"(?<![\w'.])({short})(?:\.|(?![\w']))", lambda m: _abbreviations()[m[1].lower()]),
        (r"(?:\bno\.|#|№) ?(?=\d)", lambda m: "number"),
        (r"\b(\d{4})([-/.])(\d\d?)\2(\d\d?)\b", lambda m: _date(m[3], m[4], m[1]) or m[0]),
        (r"(?<![\d./-])(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)\b(?!\2\d)", _numeric_date),
        (r"\b(0?[1-9]|1[0-2])/((?:19|20)\d\d)\b", lambda m: f"{MONTHS[int(m[1]) - 1]} {_year(m[2])}"),
        (rf"(?<![\d.,:])(?:\bthe )?{day}[ -]?(?:of )?({_MONTH})(?![a-z]){in_year}", _day_and_month),
        (rf"\b({_MONTH})\.? {day}\b(?![:.]\d)", lambda m: f"{_month(m[1])} {ordinal(int(m[2]))}"),
        (rf"\b({_MONTH})\.?[ -]?(?=\d{{4}}\b)", lambda m: _month(m[1])),
        (r"(?:(?<=[ap]m)|(?<=:\d\d)) ?[-–] ?(?=\d)", lambda m: "to"),
        (rf"(?<![\d.:])(?P<hours>1[0-2]|0?\d)(?:[:.](?P<minutes>[0-5]\d){seconds})?{half}", _time),
        (rf"(?<![\d.:])(?P<hours>[01]?\d|2[0-4]):(?P<minutes>[0-5]\d){seconds}(?P<half>)(?!\d)", _time),
        (r"(?<![\d-])\d+(?:-\d+){2,}|\b\d{3}-\d{4}\b", lambda m: ", ".join(map(digits, m[0].split("-")))),
        (rf"(?<=[\d%°])(?:[-–]| – )(?={_CURRENCY}?\d)|(?<=\d):(?=\d)", lambda m: "to"),
        (rf"(?:(?<![^\s(\[=:])[-–]|−)(?={_CURRENCY}?\.?\d)", lambda m: "minus"),
        (rf"(?P<sign>{_CURRENCY})-(?=\d)", lambda m: f"minus {m['sign']}"),
        (rf"(?P<sign>{_CURRENCY}) ?{number}{_SCALE}", _money),
        (rf"{number}{_SCALE} {{0,2}}(?P<sign>{_CURRENCY})", _money),
        (r"(?:\b(\d+) +)?(?<![\d/.])([1-9])/([2-9]|10|16)(?![\d/])", _fraction),
        (r"(?<=\b\d)x(?=\d\b(?! ?m))", lambda m: "by"),
        (rf"(?<=\d) ?x ?(?={_CURRENCY}?\d)", lambda m: "times"),
        (rf"{number} ?(?P<unit>{unit})(?![^\W\d]|['-]\w)(?P<per>/)?", _measure),
        (rf"\b(per|one half|quarters?) +({unit})\b", lambda m: f"{m[1]} {_unit(m[2], is_one=True)}"),
        (rf"(?<=and a half) +({unit})\b", lambda m: _unit(m[1], is_one=False)),
        (r"\b(\d{1,6})(?:st|nd|rd|th)\b", lambda m: ordinal(int(m[1]))),
        (r"\b((?:1\d|20)?[1-9]0|1\d00|2000)'?s\b", lambda m: re.sub("y$", "ie", _year(m[1])) + "s"),
        (r"(?<![\d.,])(?:1[5-9]|20)\d\d(?![.,]?\d)", lambda m: _year(m[0])),
        (r"(?<=\d)/(?=\d)", lambda m: "slash"),
        (r"\d+(?:\.\d+){2,}", lambda m: " point ".join(map(amount, m[0].split(".")))),
        (NUMBER, lambda m: amount(m[0])),
        (f"[{''.join(SIGNS)}]", lambda m: SIGNS[m[0]]),
    ]
    return [(re.compile(pattern, re.IGNORECASE), _spaced(words)) for pattern, words in rules]


def _spaced(words: Callable[[Match], str]) -> Callable[[Match], str]:
    """With a space on each side, but not before the hyphen of "2-year-old"."""
    return lambda match: f" {words(match)}" + " " * (not re.match(r"-[a-z]", match.string[match.end() :][:2]))
