"""Numbers as English words: the ways to write one, and how each is said."""

import re

_SMALL = (  # noqa: SIM905
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
).split()
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_POWERS = {10**12: "trillion", 10**9: "billion", 10**6: "million", 1000: "thousand", 100: "hundred"}
_ORDINALS = {"one": "first", "two": "second", "three": "third", "five": "fifth"}
_ORDINALS |= {"eight": "eighth", "nine": "ninth", "twelve": "twelfth"}
_LONGEST = 6  # digits in one group; more are a code or a telephone number

NUMBER_WORDS = frozenset([*_SMALL, *_TENS, *_POWERS.values()])

_FIRST = r"(?<!\d[.,'])"  # not the tail of 1,2,3
_ALONE = r"(?<![a-z])(?<![a-z]-)(?<!\d[.,/:])"  # nor of B12, omega-3 or 1/2/3
_FRACTION = r"(?:1/[2348]|2/3|3/[48]|[57]/8|(?:1?[135]|[79])/16|\d⁄[1-9]\d?)(?![.,/]?\d)"

# These mean the same wherever they stand.
NUMBER = (
    rf"(?:(?:{_ALONE}[1-9]\d{{0,2}} |(?=\d⁄)){_FRACTION}"  # 1 1/2 and ½
    rf"|{_FIRST}[1-9]\d{{0,2}}(?:,\d{{3}}){{1,4}}(?:\.\d+)?(?![.,]?\d)"  # 1,200.50
    rf"|{_FIRST}0,\d+(?![.,]?\d)"  # 0,125
    r"|(?:(?<!\d\.)\d+|(?<![\w.]))\.\d+(?!\.?\d)"  # 3.5 and .5
    r"|\d+(?!\d))"
)
# These are one number only beside a unit or a currency.
AMOUNT = (
    rf"(?:{_ALONE}(?:[1-9]\d?-)?{_FRACTION}"  # 1/2 and 1-1/2
    rf"|{_ALONE}(?<!\d )[1-9]\d{{0,2}}(?:[ ']\d{{3}}){{1,4}}(?:[.,]\d\d?)?(?![.,]?\d)"  # 10 000
    rf"|{_FIRST}(?:[1-9]\d{{0,2}}(?:\.\d{{3}}){{1,4}}(?:\.\d{{3}}|,\d\d?)"  # 1.200,50
    r"|[1-9]\d?(?:,\d\d){1,3},\d{3}"  # 1,00,000
    r"|\d+,(?:\d\d?|\d{4,}))(?![.,]?\d)"  # 2,5
    rf"|{NUMBER})"
)


def cardinal(number: int) -> str:
    if number < 20:
        return _SMALL[number]
    if number < 100:
        head, rest = _TENS[number // 10 - 2], number % 10
    else:
        power = next(power for power in _POWERS if power <= number)
        head, rest = f"{cardinal(number // power)} {_POWERS[power]}", number % power
    return f"{head} {cardinal(rest)}" if rest else head


def ordinal(number: int) -> str:
    *head, last = cardinal(number).split()
    return " ".join([*head, _ORDINALS.get(last, re.sub("y$", "ie", last) + "th")])


def digits(text: str) -> str:
    return " ".join(_SMALL[int(digit)] for digit in text)


def _whole_and_decimals(text: str) -> tuple[str, str]:
    """The digits of an `AMOUNT` that is no fraction, before and after its decimal sign."""
    if re.fullmatch(r"[1-9][\d,]*,\d{3}|\d+(?:\.\d{3}){2,}|[\d ']+", text):
        return re.sub(r"\D", "", text), ""
    *groups, decimals = re.split(r"\D", text)
    return "".join(groups), decimals


def _fraction(text: str) -> tuple[int, int, int] | None:
    """The whole part, and the numbers above and below the line."""
    match = re.fullmatch(r"(?:(\d+)[ -])?(\d+)[/⁄](\d+)", text)
    return (int(match[1] or 0), int(match[2]), int(match[3])) if match else None


def value(text: str) -> float:
    """Of an `AMOUNT`."""
    if parts := _fraction(text):
        return parts[0] + parts[1] / parts[2]
    return float(".".join(_whole_and_decimals(text)))


def amount(text: str) -> str:
    """The words for an `AMOUNT`. Zeros at either end are said."""
    if parts := _fraction(text):
        ones, above, below = parts
        name = {2: "half", 4: "quarter"}.get(below) or ordinal(below)
        share = f"{cardinal(above)} {name}{'s' * (above != 1)}"
        return f"{cardinal(ones)} and {share.replace('one half', 'a half')}" if ones else share
    whole, decimals = _whole_and_decimals(text)
    is_counted = whole.endswith("000") or not text.startswith(whole)
    is_code = len(whole) > (15 if is_counted else _LONGEST) or whole.startswith("0")
    words = digits(whole) if is_code or not whole else cardinal(int(whole))
    return f"{words} point {digits(decimals)}".strip() if decimals else words
