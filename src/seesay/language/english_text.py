"""English text with its numbers, units, signs and abbreviations written out as they are said.

No digit or sign is dropped or changed. What could mean two things, such as 03/04 or 1:10, is said sign by sign.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache

from seesay.language.inventories import packaged_table
from seesay.language.numbers import (
    AMOUNT,
    NUMBER,
    NUMBER_WORDS,
    amount,
    cardinal,
    digits,
    ordinal,
    value,
)

Match = re.Match[str]
Rule = Callable[[Match], str | None]  # None leaves the text to the later rules

CURRENCIES = {
    "$": ("dollar", "dollars", "cent", "cents"),
    "£": ("pound", "pounds", "penny", "pence"),
    "€": ("euro", "euros", "cent", "cents"),
    "₹": ("rupee", "rupees", "paisa", "paise"),
    "¥": ("yen", "yen", "", ""),
    "₩": ("won", "won", "", ""),
    "₦": ("naira", "naira", "", ""),
}
# Any other symbol is said by its name in Unicode.
SIGNS = {"&": "and", "%": "percent", "‰": "per mille", "@": "at", "°": "degrees", "#": "hash", "§": "section"}
SIGNS |= {"+": "plus", "−": "minus", "×": "times", "÷": "divided by", "±": "plus or minus", "=": "equals"}
SIGNS |= {"<": "less than", ">": "more than", "≤": "at most", "≥": "at least", "≈": "about", "/": "slash"}
SIGNS |= {"μ": "micro", "′": "prime", "^": "caret", "®": "registered", "©": "copyright"}
SIGNS |= {sign: names[1] for sign, names in CURRENCIES.items()}
# These are punctuation, except where they touch a digit.
MARKS = {"-": "dash", ".": "dot", ",": "comma", "*": "star", "'": "apostrophe", '"': "quote"}
MONTHS = (  # noqa: SIM905
    "January February March April May June July August September October November December"
).split()

_TITLES = {"dr": ("doctor", "drive"), "st": ("saint", "street")}
_SCALES = {"k": "thousand", "m": "million", "bn": "billion"}
_SAME_SIGN = str.maketrans("‐‑‒–—〜∼’º˚⩽⩾≦≧∕№", "-----~~'°°≤≥≤≥/#")

_LETTER = "[a-zÀ-ÖØ-öø-ɏ]"
_END = rf"(?!{_LETTER}|['-]{_LETTER})"
_CURRENCY = f"[{''.join(CURRENCIES)}]"
_MINUS = r"(?:(?<![\w)%°-])-|−)"
_DOSES = "tablet|tab|capsule|cap|caplet|pill|sachet|lozenge|dose|vial"
_AGES = "year|yr|month|week"
_COUNTED = (  # units that are written as words
    rf"(?:{_DOSES}|{_AGES}|day|hour|minute|second|time|drop|puff|spray|unit|(?:tea|table)?spoon(?:ful)?|cup|scoop"
    r"|serving|piece|slice|inch(?:es)?|foot|feet|yard|mile|ounce|pound|pint|degree|percent|dollar|euro|cent"
    r"|(?:kilo|centi|milli|micro)?(?:gram|lit(?:er|re)|met(?:er|re)))s?"
)
_CLOCK = r"(?<!\d[.:])(?P<hours>1[0-2]|0?\d)(?:[:.](?P<minutes>[0-5]\d))?"
_NUMBERED = r"\b(?:type|class|stage|grade|phase|part|chapter|volume|level|schedule|factor|war) $"
_ONES = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_NUMERALS = ["x" * (number // 10) + _ONES[number % 10] for number in range(40)]
_NO_NAME = r"(?:a|an|and|at|by|for|in|is|near|of|on|the|to|with)\b"
# By three letters, so that ordinals and decades fit too.
_NUMBER_START = re.compile("|".join(word[:3] for word in sorted([*NUMBER_WORDS, "first", "second", "point"])))
_PLAIN = re.compile(r"[A-Za-z ,.'-]*")
_WORD_OR_MARK = re.compile(rf"{_LETTER}+|.", re.IGNORECASE)


def spelled_out(text: str) -> str:
    if _PLAIN.fullmatch(text) and _short_words().isdisjoint(re.split("[ ,.'-]", text.lower())):
        return text
    said: list[str] = []
    last, gap = "", ""  # the last words that a rule gave, and the text since then
    for words, rest in _pieces(_normalised(text)):
        if words:
            said += [_between(last, gap, words), words]
            last, gap = words, ""
        gap += rest
    said.append(_between(last, gap, ""))
    return re.sub(r" (?=[,;:.!?](?: |$))", "", " ".join("".join(said).split()))


def _normalised(text: str) -> str:
    """One form for each digit, sign and space. ², Ⅱ and ① stay, so that they join no digits beside them."""

    def plain(character: str) -> str:
        form = unicodedata.normalize("NFKC", character)
        if character.isdecimal():
            return str(int(character))
        if character.isnumeric() or character == "﷼":
            return f" {form} " if "⁄" in form else character
        return "" if unicodedata.category(character) == "Cf" else form

    text = "".join(map(plain, text.translate(_SAME_SIGN))).translate(_SAME_SIGN)
    return " ".join(text.replace("+/-", "±").replace("<=", "≤").replace(">=", "≥").split())


def _pieces(text: str) -> Iterator[tuple[str, str]]:
    """From left to right: the words of the first rule that fits, or else a piece of the text as it is."""
    at = 0
    while as_it_is := _WORD_OR_MARK.match(text, at):
        for pattern, rule in _rules():
            if (match := pattern.match(text, at)) and (words := rule(match)):
                yield words, ""
                at = match.end()
                break
        else:
            yield "", as_it_is[0]
            at = as_it_is.end()


def _between(before: str, gap: str, after: str) -> str:
    """Keeps two numbers apart: "20 5" must not sound like 25, even in phones, which have no pauses."""
    if before.rpartition(" ")[2] in NUMBER_WORDS and _NUMBER_START.match(after) and not any(map(str.isalpha, gap)):
        runs_on = re.search("zero|point|hundred|thousand|illion|ty$", before) or after.startswith("point")
        return f"{'' if re.search('[,;:.!?] ', gap) else ','}{gap} {'then ' * bool(runs_on)}"
    return f"{gap} " if re.match("-[a-z]", gap) else f" {gap} "  # "two-year-old" stays one word


@cache
def _units() -> dict[str, list[str]]:
    return {sign: names for sign, *names in packaged_table("english_units")}


@cache
def _abbreviations() -> dict[str, str]:
    return {row[0]: row[1] for row in packaged_table("english_abbreviations")}


@cache
def _short_words() -> frozenset[str]:
    """The words, or their first parts, that are written out even in a text with no digit or sign."""
    return frozenset([*_TITLES, *_NUMERALS[1:], *(short.partition(".")[0] for short in _abbreviations())])


def _around(match: Match) -> tuple[str, str]:
    start, end = match.span()
    return match.string[max(start - 40, 0) : start], match.string[end : end + 40]


def _unit(sign: str, is_one: bool) -> str:
    names = CURRENCIES.get(sign) or _units().get(sign) or _units().get(sign.lower())
    return names[0 if is_one else 1] if names else sign


def _quantity(number: str, unit: str, scale: str | None = None, is_one: bool = False) -> str:
    if scale:
        return f"{amount(number)} {_SCALES.get(scale.lower(), scale)} {_unit(unit, is_one)}"
    if unit in CURRENCIES and CURRENCIES[unit][2] and re.search(r"\d[.,]\d\d$", number):
        whole, cents = amount(number).partition(" point ")[0], int(number[-2:])
        small = CURRENCIES[unit][2 if cents == 1 else 3]
        return f"{whole} {_unit(unit, is_one or whole == 'one')} and {cardinal(cents)} {small}"
    is_part = bool(re.fullmatch(r"\d+[/⁄]\d+", number))
    return f"{amount(number)} {_unit(unit, is_one or is_part or number == '1')}"


def _measure(match: Match) -> str | None:
    """In "a £20 note" and "a 5 kg bag", the unit is singular."""
    before, after = _around(match)
    if re.fullmatch(r"\d [1-9]\d\d", match["number"]) and re.match(f" ?(?:{_DOSES})", after, re.IGNORECASE):
        return None  # "2 500 mg tablets" may be two tablets
    is_counted = re.search(r"\ban? $", before, re.IGNORECASE) and re.match(r"[ -]\w", after)
    is_one = bool(is_counted or re.match(r" (?:note|bill|coin)s?\b", after, re.IGNORECASE))
    return _quantity(match["number"], match["unit"], match.groupdict().get("scale"), is_one)


def _range(match: Match) -> str | None:
    """Only a rising one in a single unit: "5 mg - 2 tablets" and "step 3 - 1 cup" are none."""
    parts = match.groupdict()
    unit, first = parts["unit"], parts.get("first_unit") or ""
    low, high = value(parts["low"]), value(parts["high"])
    sign = "minus " if parts.get("minus") else ""
    if first.lower() not in ("", unit.lower()) or (low >= high and not sign):
        return None
    start = _quantity(parts["low"], first) if first else amount(parts["low"])
    return f"{sign}{start} to {_quantity(parts['high'], unit, parts.get('scale'))}"


def _per(match: Match) -> str | None:
    """The stroke of "5 mg/kg" and "$2/day", but not of "S/M/L"."""
    follows_amount = re.search(r"\d ?[^\d ]* ?$", _around(match)[0])
    if match[0].startswith("/") and not follows_amount:
        return None
    return f"per {_unit(match[1], is_one=True)}" if match[1] else "per"


def _time(match: Match) -> str:
    minutes = match["minutes"] or ""
    past = "o'clock" if minutes == "00" else minutes and amount(minutes).replace("zero", "oh")
    half = "eigh" if match["half"] in "aA" else "pee"  # "A" alone would be read as the article
    return f"{amount(match['hours'])} {past} {half} em{' to' * bool(match['to'])}"


def _code(match: Match) -> str | None:
    """A telephone number or a batch is easier to follow digit by digit."""
    if sum(map(str.isdigit, match[0])) < 7:
        return None
    return " dash ".join(", ".join(map(digits, re.findall(r"\d+", part))) for part in match[0].split("-"))


def _numeral(match: Match) -> str | None:
    """IV is also a drip, and I, V, X and Xi are words or letters. They are numbers after "Type" and the like."""
    numeral, label = match[0], re.search(_NUMBERED, _around(match)[0], re.IGNORECASE)
    number = cardinal(_NUMERALS.index(numeral.lower()))
    if len(numeral) == 1:
        return number if label and label[0][0].isupper() and numeral in "IV" else None
    if label or numeral.lower() not in ("iv", "vi", "xi", "xx", "xxx"):
        return number
    return None if numeral.istitle() else " ".join(numeral.upper())  # espeak-ng would say "roman four"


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


def _month(match: Match) -> str | None:
    before, after = _around(match)
    is_dated = re.search(r"\d[ /-]?$", before) or re.match(r"[ /-]?\d", after)
    return next(name for name in MONTHS if name[:3].lower() == match[0][:3].lower()) if is_dated else None


def _name(sign: str) -> str:
    return SIGNS.get(sign) or MARKS.get(sign) or unicodedata.name(sign, "sign").lower()


def _sign(match: Match) -> str | None:
    sign, (before, after) = match[0], _around(match)
    category, name = unicodedata.category(sign), _name(sign)
    if category in ("No", "Nl") and (number := unicodedata.numeric(sign, 0.5)).is_integer():
        return cardinal(int(number))
    if name.startswith("greek") and not re.search("[Ͱ-Ͽ]", before[-1:] + after[:1]):
        return name.split()[-1]
    if sign in "<>" and re.match(rf" ?[\d.,]+ ?(?:{_AGES})", after, re.IGNORECASE):
        return "under" if sign == "<" else "over"
    if sign == "~" and not re.search(r"\d\S* ?$", before) and re.match(rf" ?{_CURRENCY}?\d", after):
        return "about"
    if sign in "'\"" and before[-1:].isdigit() and sign not in before and not after[:1].isalpha():
        return name  # feet or inches, since no quotation began
    return name if sign in SIGNS or category in ("Sm", "Sc", "So", "No", "Nl") else None


@cache
def _rules() -> list[tuple[re.Pattern[str], Rule]]:
    signs = map(re.escape, sorted(_units(), key=len, reverse=True))
    # A lone letter is a unit only in its own case. Nor is mM a millimeter, Mb a megabyte, or "6m" always meters.
    symbol = "|".join(sign if sign[1:] else f"(?-i:{sign})" for sign in signs)
    currency = rf"{_CURRENCY}(?!\d| \d[\d.,]*+(?! ?{_CURRENCY}))"  # unless it is the next number's
    unit = rf"(?!(?-i:mM|[MG]b)|(?<=\d)m\b(?!/))(?:(?a:{symbol}|{_COUNTED}){_END}|[%°]|{currency})"
    scale = rf"(?: ?(?P<scale>(?a:thousand|[mb]illion|trillion|(?<! )(?:k|m|bn)))\b|(?! ?{unit})|(?= [a-z]{{4}}))"
    short = "|".join(map(re.escape, _abbreviations()))
    months = "|".join([*(name[:3] for name in MONTHS if name != "May"), "sept"])
    start, to, stop = r"(?<![a-z])(?<!\w-)(?<!\d[.,/:])(?<!\d - )", " ?[-~] ?", r"(?![.,]?\d| ?- ?\d)"
    rules: dict[str, Rule] = {
        # Dr. Lee, Mrs. Lee, No. 5 and 12MAR26
        r"(?<![\w'-])(?a:(dr|st))(?![^\s.,;:!?)])(?:\.(?!\d))?": _title_or_street,
        rf"(?<![\w'.])(?a:({short}))(?![^\s.,;:!?)])(?:\.(?!\d))?": lambda m: _abbreviations()[m[1].lower()],
        r"(?:\bno\.|#) ?(?=\d)": lambda m: "number",
        rf"(?a:{months}){_END}(?:\.(?= \d))?": _month,
        # 1-2 tablets and $5-10; 5 mg and $5k; 5 mg/kg
        rf"{start}(?P<minus>{_MINUS})?(?P<low>{AMOUNT})(?: ?(?P<first_unit>{unit}))?{to}"
        rf"(?P<high>{AMOUNT}) ?(?P<unit>{unit})": _range,
        rf"(?P<unit>{_CURRENCY}) ?(?P<low>{AMOUNT}){to}(?P=unit)?(?P<high>{AMOUNT}){stop}{scale}": _range,
        rf"(?P<unit>{_CURRENCY}) ?(?P<number>{AMOUNT})(?![.,]?\d){scale}": _measure,
        rf"(?P<number>{AMOUNT})[ -]?(?P<unit>{unit})": _measure,
        rf"(?:per |/)({unit})|(?<!\d)(?<![\d ]ml)/ ?(?={AMOUNT} ?ml\b)": _per,
        # 5.30pm, 21st, the 1990s and 555-0123; any other number
        rf"{_CLOCK} ?(?P<half>[ap])(?:m\b|\.m\b\.?)(?P<to>{to}(?=[\d:.]+ ?[ap]\.?m\b))?": _time,
        r"([1-9]\d{0,5})(?:st|nd|rd|th)\b": lambda m: ordinal(int(m[1])),
        r"(?<!\w)(19|20)?([2-9]0)'?s\b": lambda m: " ".join(map(amount, filter(None, m.groups())))[:-1] + "ies",
        rf"(?<!\d[.,])(?:\(\d+\) ?\d+(?:[ -]\d+)*|(?:(?<=\+)|(?=0))\d+(?: \d\d+)+|\d+(?:-\d+)+)"
        rf"(?![.,]?\d| ?{unit})": _code,
        NUMBER: lambda m: amount(m[0]),
        rf"(?<![\w'-])(?a:{'|'.join(_NUMERALS[1:])})(?![\w'])": _numeral,
        "[⁺⁻−]?[⁰¹²³⁴-⁹]+": lambda m: "superscript " + spelled_out(unicodedata.normalize("NFKC", m[0])),
        # 2 x 5, -5, a mark that touches a digit, and any other sign
        rf"(?<=\d) ?x ?(?={_CURRENCY}?\d)": lambda m: "times",
        rf"(?<!\d ){_MINUS}(?={_CURRENCY}?\.?\d)": lambda m: "minus",
        rf"(?<=\d)(?:[^\w\s()]|_)(?=\.?\d)|(?<=\d)[-*](?!{_LETTER})|(?<!\.)\.(?=\d)|(?<!\S),(?=\d)"
        rf"|[-*](?= ?[-−]?{_CURRENCY}?\.?\d)": lambda m: _name(m[0]),
        r"[^a-z ]": _sign,
    }
    return [(re.compile(pattern, re.IGNORECASE), rule) for pattern, rule in rules.items()]
