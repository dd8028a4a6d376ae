"""The sound of each caption, for raters who listen."""

import numpy as np

from seesay.consent import Ids
from seesay.corpus.corpus import Caption
from seesay.errors import UsageError, note, warn
from seesay.files.audio import Audio, read_audio
from seesay.language.identify import is_english
from seesay.language.phones import split_phone_words
from seesay.language.vocabulary import are_units
from seesay.model.folder import DEFAULT_MODEL, open_model
from seesay.model.narrator import narrator_of
from seesay.speech.narrator import Narrator
from seesay.speech.voice_names import ESPEAK

_RATE = 22_050
_LOUDNESS = 0.1  # root mean square
_PEAK = 0.95


def levelled(audio: Audio) -> Audio:
    """At one sampling rate and loudness, so that neither tells one source of captions from another."""
    samples = audio.resample(_RATE).samples
    if audio.silent:
        return Audio(samples, _RATE)
    gain = min(_LOUDNESS / np.sqrt(np.square(samples).mean()), _PEAK / np.abs(samples).max())
    return Audio((gain * samples).astype(np.float32), _RATE)


class Sound:
    """Plays recordings if every caption has one and no voice was chosen. Otherwise one voice says them all.

    One voice for all keeps raters from telling the systems, or the controls, by ear.
    """

    def __init__(self, captions: list[Caption], language: str, model: str | None, voice: str | None) -> None:
        self._narrator: Narrator | None = None
        self.ids: Ids = frozenset()  # of the speakers whose takes went into the model
        if not (model or voice) and all(caption.audio for caption in captions):
            note("Raters will hear the captions' own recordings. With --model, one voice says them and the controls.")
            return
        if model or (is_english(language) and voice != ESPEAK):
            folder = open_model(model or DEFAULT_MODEL)
            folder.require("share")
            self._narrator, self.ids = narrator_of(folder, voice), folder.ids
        else:
            self._narrator = Narrator(None, "words", language, voice)  # no folder, and so no lexicon
        unspeakable = [caption for caption in captions if not self.fits(caption)]
        if not all(caption.audio for caption in unspeakable):
            raise UsageError(f"{model} speaks only its own sound units. Choose another --model for these captions.")
        if unspeakable:
            warn(f"{len(unspeakable):,} captions are recordings and the others are synthetic speech. Raters can tell.")

    def fits(self, caption: Caption) -> bool:
        """Whether the caption can be made to sound like the others."""
        if self._narrator is None:
            return caption.audio is not None
        if self._narrator.kind == "units":
            return are_units((caption.phones or "").split())
        return bool(caption.text or caption.phones)

    def of(self, caption: Caption) -> Audio:
        narrator = self._narrator
        if caption.audio and (narrator is None or not self.fits(caption)):
            return read_audio(caption.audio.path, None, caption.audio.start, caption.audio.end)
        assert narrator is not None
        if caption.phones and narrator.kind == "units":
            return narrator.speak([caption.phones.split()])
        if caption.phones and (narrator.kind == "phones" or not caption.text):
            return narrator.speak_phones(split_phone_words(caption.phones))
        return narrator.speak_text((caption.text or "").rstrip(" .") + ".")
