"""Whose speech a voice may hold: by their consent, and by the user's choice."""

from collections import Counter
from collections.abc import Sequence

from seesay.consent.decide import allows, up_to_date
from seesay.consent.uses import S, person_key
from seesay.errors import UsageError, first_few, note, warn

ALL_SPEAKERS, NO_SPEAKER, UNNAMED = "all", "none", "unnamed"


def choose_voice(items: Sequence[S], speaker: str | None, option: str, one: bool = False) -> list[S]:
    """The recorded items whose speech it may hold. `speaker` is what the user gave after `option`.

    Among several speakers with no record of consent, the user must choose. Otherwise all who agree
    are taken, or with `one` the speaker who has the most recordings.
    """
    recorded = [item for item in items if item.audio_path]
    if speaker == NO_SPEAKER or not recorded:
        return []
    pairs = list(zip(recorded, (allows(item, "voice") for item in up_to_date(recorded)), strict=True))
    allowed = [item for item, agrees in pairs if agrees]
    if refusing := sorted({item.speaker or UNNAMED for item, agrees in pairs if not agrees}):
        if speaker and person_key(speaker) in map(person_key, refusing):
            raise UsageError(f"{speaker} has not agreed to be a model's voice. Choose another speaker.")
        warn(f"The model will not hold the speech of {first_few(refusing)}, for lack of consent to be its voice.")
    if not allowed:
        return []
    counts = Counter(item.speaker or UNNAMED for item in allowed)
    if speaker is None and all(item.consent is not None for item in allowed):
        speaker = counts.most_common(1)[0][0] if one else ALL_SPEAKERS
        if one and len(counts) > 1:
            note(f"The voice is that of {speaker}, who has the most recordings. {option}NAME chooses another.")
    elif speaker is None and not any(item.speaker for item in allowed):
        note("The recordings name no speaker, so they are taken to be by one person, who agrees to be its voice.")
    # A name may itself have a comma.
    wanted = [speaker] if speaker is None or speaker in counts else [name.strip() for name in speaker.split(",")]
    chosen = {name for own in wanted for name in _meant(own, counts, option)}
    return [item for item in allowed if (item.speaker or UNNAMED) in chosen]


def _meant(wanted: str | None, counts: Counter[str], option: str) -> list[str]:
    if wanted and wanted in counts:
        return [wanted]
    if alike := [name for name in counts if wanted and person_key(name) == person_key(wanted)]:
        return alike
    if wanted == ALL_SPEAKERS or (wanted is None and len(counts) == 1):
        return list(counts)
    listed = ", ".join(f"{name} ({count:,})" for name, count in counts.most_common(20))
    problem = f"No recording is by '{wanted}'" if wanted else "The recordings are by several people"
    raise UsageError(
        f"{problem}. The speakers, with their recordings: {listed}. A voice holds a person's own speech, "
        f"so choose one who has agreed to that, with {option}NAME (or {option}{ALL_SPEAKERS})."
    )
