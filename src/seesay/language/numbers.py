"""Numbers as English words."""

import re

_SMALL = (  # noqa: SIM905
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
).split()
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_POWERS = {10**12: "trillion", 10**9: "billion", 10**6: "million", 1000: "thousand", 100: "hundred"}
_ORDINALS = {"one": "first", "two": "second", "three": "third", "five": "fifth"}
_ORDINALS |= {"eight": "eighth", "nine": "ninth", "twelve": "twelfth"}
_LONGEST = 6  # digits without commas; more are a code or a telephone number

NUMBER = (
    r"(?:[1-9]\d{0,2}(?:,\d{3}){1,4}(?!\d)(?:\.\d+)?"  # 1,200.50
    r"|(?<!,)\d+,\d\d?(?!,?\d)"  # 2,5, with the comma as the decimal sign
    r"|\d+(?:\.\d+)?"  # 3.5
    r"|(?<![\w.])\.\d+)"  # .5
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


def pair(number: int) -> str:
    """The minutes of a time, or the second half of a year."""
    return cardinal(number) if number > 9 else f"oh {cardinal(number)}"


def year(number: int) -> str:
    century, rest = divmod(number, 100)
    if century % 10 == 0 and rest < 10:
        return cardinal(number)
    return f"{cardinal(century)} {pair(rest) if rest else 'hundred'}"


def fraction(above: int, below: int) -> str:
    one, many = {2: ("half", "halves"), 4: ("quarter", "quarters")}.get(below, ("", ""))
    name = (one or ordinal(below)) if above == 1 else (many or ordinal(below) + "s")
    return f"{cardinal(above)} {name}"


def whole_and_decimals(text: str) -> tuple[str, str]:
    """The digits of a `NUMBER` before and after its decimal sign."""
    whole, _, decimals = re.sub(r",(?=\d{3})", "", text).replace(",", ".").partition(".")
    return whole, decimals


def amount(text: str) -> str:
    """Whatever fits `NUMBER`."""
    whole, decimals = whole_and_decimals(text)
    is_round = "," in text or whole.endswith("000")
    is_code = len(whole) > (15 if is_round else _LONGEST) or (len(whole) > 1 and whole[0] == "0")
    words = digits(whole) if is_code or not whole else cardinal(int(whole))
    return f"{words} point {digits(decimals)}".strip() if decimals else words
