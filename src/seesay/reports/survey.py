"""What `seesay check` found, for people to read."""

import unicodedata

from seesay.consent import USES
from seesay.corpus.survey import Survey
from seesay.errors import first_few

_NO_PICTURES = "none: it serves transcribe and voice, but trains no model"


def format_survey(survey: Survey) -> str:
    kinds = {"with text": survey.written, "with phones": survey.transcribed, "recorded": survey.recorded}
    kinds["translated"] = survey.translated
    splits = ", ".join(f"{name} {count:,}" for name, count in survey.splits.items())
    forms = ", ".join(f"{count:,} {kind}" for kind, count in kinds.items() if count)
    rows = [
        ("corpus", f"{survey.name} ({survey.layout})"),
        ("pictures", f"{survey.pictures:,} ({splits})" if survey.pictures else _NO_PICTURES),
        ("captions" if survey.pictures else "utterances", f"{survey.captions:,} ({forms})"),
    ]
    if survey.hours:
        rows.append(("audio", f"{survey.hours:.2f} hours ({60 * survey.hours:,.1f} minutes)"))
    if survey.speakers:
        rows.append(("speakers", str(survey.speakers)))
    allowed = (f"{count:,} may {USES[use]}" for use, count in (survey.consent or {}).items())
    rows.append(("consent", ", ".join(allowed) or "not recorded"))
    if survey.phones:
        items = [f"{phone} {count:,}" for phone, count in survey.phones.items()]
        rows.append(("phones", f"{len(items)} symbols"))
        rows += [("", ", ".join(items[first : first + 8])) for first in range(0, len(items), 8)]
    rows += [("rare", f"{_spelt_out(phone)} in {first_few(ids)}") for phone, ids in survey.rare_phones.items()]
    rows += [("missing", name) for name in survey.missing]
    rows += [("unreadable", message) for message in survey.unreadable]
    rows.append(("warnings", str(len(survey.warnings) or "none")))
    return "\n".join(f"{label:<11}{text}" for label, text in rows)


def _spelt_out(phone: str) -> str:
    """With Unicode's names, which tell look-alikes apart, such as Greek ε and IPA ɛ."""
    names = " + ".join(unicodedata.name(letter, f"U+{ord(letter):04X}").lower() for letter in phone)
    return phone if phone.isascii() else f"{phone} ({names})"
