"""Storing a corpus's descriptions in a model, with their speakers' own recordings."""

import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from seesay.consent import ids_of, mark
from seesay.corpus.corpus import Caption
from seesay.errors import warn
from seesay.files.audio import Audio, AudioError, read_audio
from seesay.files.progress import track
from seesay.models.nearest import RECORDINGS, recording_path
from seesay.speech.detection import spoken_seconds


def _sound(caption: Caption) -> Audio:
    assert caption.audio is not None
    audio = read_audio(caption.audio.path, None, caption.audio.start, caption.audio.end)
    if audio.silent:
        raise AudioError(f"{caption.audio.path} is silent. Check the recording.")
    return audio


def playable(captions: Sequence[Caption]) -> dict[Caption, float]:
    """The seconds of each recording that can be played, without the silence at its ends."""
    lengths = {}
    for caption in track(captions, "Checking the recordings"):
        try:
            lengths[caption] = spoken_seconds(_sound(caption))
        except AudioError as error:
            warn(f"Skipped: {error}")
    return lengths


def store_recordings(folder: Path, captions: Sequence[Caption]) -> None:
    """Each goes by its place in `captions`. The ids beside them make them obey their speakers' consent."""
    import soundfile

    for number, caption in enumerate(track(captions, "Storing the recordings")):
        audio, stream = _sound(caption), io.BytesIO()
        soundfile.write(stream, audio.samples.clip(-1, 1), audio.rate, "PCM_16", format="FLAC")
        (folder / RECORDINGS).mkdir(exist_ok=True)
        recording_path(folder, number).write_bytes(stream.getvalue())
    mark(folder / RECORDINGS, ids_of(captions))


def recordings_notice(lengths: Iterable[float]) -> list[str]:
    """A paragraph for the card, if there are any."""
    if not (seconds := list(lengths)):
        return []
    return [
        f"**This model holds real people's recordings:** {len(seconds):,} of them, {sum(seconds) / 60:.1f} minutes "
        f"of speech, which anyone can play (`{RECORDINGS}/`). Share it only with their agreement."
    ]
