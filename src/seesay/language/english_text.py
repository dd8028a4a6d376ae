"""English text with its prices, measures, dates and abbreviations written out as they are said."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, partial

from seesay.language.dates import DATE_RULES, YEAR_RULES, Match, Rules
from seesay.language.inventories import packaged_table
from seesay.language.numbers import (
    NUMBER,
    amount,
    cardinal,
    digits,
    fraction,
    ordinal,
    whole_and_decimals,
)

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
_CURRENCY = f"[{''.join(CURRENCIES)}]"
_SCALE = r"(?: ?(?P<scale>thousand|million|billion|trillion|(?<! )(?:k|m|bn))\b)?"
_NO_NAME = r"(?:a|an|and|at|by|for|in|is|near|of|on|the|to|with)\b"


def spelled_out(text: str) -> str:
    """What can be read in two ways, such as the date 03/04/2026, is read as it stands."""
    words = re.sub("[,'-]", " ", text.lower()).rstrip(" .").split()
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


def _around(match: Match) -> tuple[str, str]:
    start, end = match.span()
    return match.string[max(start - 40, 0) : start], match.string[end : end + 20]


def _is_one_thing(match: Match) -> bool:
    """In "a £20 note" and "a 5 kg bag", the unit is singular."""
    before, after = _around(match)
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


def _fraction(match: Match) -> str:
    whole, above, below = match[1], int(match[2]), int(match[3])
    if above >= below:
        return match[0]
    if whole:
        return f"{whole} and {re.sub('^one half', 'a half', fraction(above, below))}"
    return fraction(above, below)


def _telephone(match: Match) -> str:
    return ", ".join(map(digits, match[0].split("-")))


def _title_or_street(match: Match) -> str:
    """A name follows a doctor or a saint, and comes before a drive or a street."""
    title, street = _TITLES[match[1].lower()]
    before, after = _around(match)
    has_name_after = re.match(rf"\s*(?!{_NO_NAME})[^\W\d]", after, re.IGNORECASE)
    has_name_before = re.search(r"(?:\d\w* (?:[A-Z]\w+ )+|\d(?:st|nd|rd|th) )$", before)
    if re.search(r"[A-Z]\w+ $", before) and not re.match(r"\s*[A-Z]", after):
        return street
    stands_alone = not before or re.search(r"\b(?:a|the) $", before, re.IGNORECASE)
    return title if stands_alone or (has_name_after and not has_name_before) else street


@cache
def _rules() -> list[tuple[re.Pattern[str], Callable[[Match], str]]]:
    """In order: each rule takes its own digits out of the later ones' way."""
    number = f"(?P<number>{NUMBER})"
    signs = map(re.escape, sorted(_units(), key=len, reverse=True))
    # A lone letter is a unit only in its own case: "5 m", but not "5 M".
    unit = "|".join(sign if sign[1:] else f"(?-i:{sign})" for sign in signs)
    short = "|".join(map(re.escape, _abbreviations()))
    rules: Rules = {
        # ½ and 1.200,50
        r"[¼-¾⅐-⅞]": lambda m: unicodedata.normalize("NFKC", m[0]).replace("⁄", "/"),
        r"\b\d{1,3}(?:\.\d{3})+,\d\d\b": lambda m: m[0].replace(".", ""),
        # Dr. Lee, Mrs. Lee and No. 5
        r"(?<![\w'-])(dr|st)(?![^\s.,;:!?)])\.?": _title_or_street,
        rf"(?<![\w'.])({short})(?:\.|(?![^\s,;:!?)]))": lambda m: _abbreviations()[m[1].lower()],
        r"(?:\bno\.|#|№) ?(?=\d)": lambda m: "number",
        **DATE_RULES,
        # 555-0123, 4-6, 3:2 and -5
        r"(?<![\d-])\d+(?:-\d+){2,}|\b\d{3}-(?!\d\d00)\d{4}\b": _telephone,
        rf"(?<=[\d%°])(?:[-–]| – )(?={_CURRENCY}?\d)|(?<=\d):(?=\d)": lambda m: "to",
        rf"(?:(?<![^\s(\[=:])[-–]|−)(?={_CURRENCY}?\.?\d)": lambda m: "minus",
        # $-5, $5k and 5 €
        rf"(?P<sign>{_CURRENCY})-(?=\d)": lambda m: f"minus {m['sign']}",
        rf"(?P<sign>{_CURRENCY}) ?{number}{_SCALE}": _money,
        rf"{number}{_SCALE} {{0,2}}(?P<sign>{_CURRENCY})": _money,
        # 1 1/2, 4x4, 2 x 500, and 5 mg/kg
        r"(?:\b(\d+) +)?(?<![\d/.])([1-9])/([2-9]|10|16)(?![\d/])": _fraction,
        r"(?<=\b\d)x(?=\d\b(?! ?m))": lambda m: "by",
        rf"(?<=\d) ?x ?(?={_CURRENCY}?\d)": lambda m: "times",
        rf"{number} ?(?P<unit>{unit})(?![^\W\d]|['-]\w)(?P<per>/)?": _measure,
        rf"\b(per|one half|quarters?) +({unit})\b": lambda m: f"{m[1]} {_unit(m[2], is_one=True)}",
        rf"(?<=and a half) +({unit})\b": lambda m: _unit(m[1], is_one=False),
        # 21st, 1999, 24/7, 1.2.3, and any other number or sign
        r"\b(\d{1,6})(?:st|nd|rd|th)\b": lambda m: ordinal(int(m[1])),
        **YEAR_RULES,
        r"(?<=\d)/(?=\d)": lambda m: "slash",
        r"\d+(?:\.\d+){2,}": lambda m: " point ".join(map(amount, m[0].split("."))),
        NUMBER: lambda m: amount(m[0]),
        f"[{''.join(SIGNS)}]": lambda m: SIGNS[m[0]],
    }
    flags = re.IGNORECASE | re.ASCII
    return [(re.compile(pattern, flags), partial(_spaced, rule)) for pattern, rule in rules.items()]


def _spaced(rule: Callable[[Match], str], match: Match) -> str:
    """With a space on each side, but not before the hyphen of "2-year-old"."""
    has_hyphen = re.match("-[a-z]", _around(match)[1])
    return f" {rule(match)}" if has_hyphen else f" {rule(match)} "
