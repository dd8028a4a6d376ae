"""Building a recorded voice from utterances whose phones or units are timed."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from seesay.consent import confirm, ids_of, mark
from seesay.errors import SeesayError
from seesay.files.audio import Audio, AudioError, read_audio
from seesay.speech.recorded.selection import PITCH_WEIGHT
from seesay.speech.recorded.signal import JOIN_MARGIN, mfcc, pitch
from seesay.speech.recorded.voice import INFO, SEGMENTS, SOUND, VoiceInfo
from seesay.speech.utterances import Utterance, each_usable, unbroken

DEFAULT_MINUTES, MOST_MINUTES = 120.0, 1200.0
NOTICE_OPENING = "**This model holds a real person's speech.**"
_HIGHEST_RATE = 24_000
_LEVEL = 0.1  # the root mean square of the louder half of each utterance
_EDGE = 2 * JOIN_MARGIN  # seconds kept on each side of the labelled speech
_EXAMPLES = 10  # of each label, taken before any other speech


def build_voice(
    utterances: Sequence[Utterance],
    folder: Path,
    minutes: float = DEFAULT_MINUTES,
    stand_ins: Callable[[list[str]], dict[str, str]] | None = None,
) -> VoiceInfo:
    """Write a voice of at most about `minutes` of speech into an empty folder. Unlabelled speech is left out."""
    import soundfile
    from safetensors.numpy import save

    stretches = _choose([stretch for utterance in utterances for stretch in unbroken(utterance)], minutes)
    rate = _usual_rate(stretches)
    names: list[str] = []
    begins_word: list[bool] = []
    cuts, sounds, written = [], [], 0
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with (
            (folder / SOUND).open("wb") as stream,
            soundfile.SoundFile(stream, "w", rate, 1, "PCM_16", format="FLAC") as file,
        ):
            for stretch, (audio, own) in each_usable(stretches, "Building the voice", lambda s: _read(s, rate)):
                points, place = np.unique(own, return_inverse=True)
                found = np.column_stack([mfcc(audio.samples, rate, points), pitch(audio.samples, rate, points)])
                sounds.append(found[place.reshape(own.shape)])
                cuts.append(own + written)
                names += stretch.labels
                begins_word += _word_beginnings(stretch)
                file.write(audio.samples)
                written += len(audio.samples)
    except soundfile.SoundFileError as error:
        raise SeesayError(f"Cannot write the voice to {folder.parent}: {error} Make room, and run again.") from error
    if not names:
        raise SeesayError(
            "No recording with timed phones or units could be read, so there is no voice. Mend those named above."
        )
    labels, numbers = np.unique(names, return_inverse=True)
    arrays = {
        "labels": numbers.astype(np.int32),
        "cuts": np.concatenate(cuts),
        "sounds": _comparable(np.concatenate(sounds)),
    }
    if any(stretch.words for stretch in stretches):
        arrays["begins_word"] = np.array(begins_word)
    (folder / SEGMENTS).write_bytes(save(arrays))
    near = stand_ins(labels.tolist()) if stand_ins else {}
    info = VoiceInfo(labels=labels.tolist(), stand_ins=near, minutes=round(written / rate / 60, 2))
    (folder / INFO).write_text(info.model_dump_json(), "utf-8")
    confirm(stretches, "voice", "the voice")
    mark(folder, ids_of(stretches))
    return info


def voice_notice(info: VoiceInfo) -> str:
    """What a model card must say of its recorded voice."""
    return (
        f"{NOTICE_OPENING} Its voice is {info.minutes:.1f} minutes of their recordings, "
        f"which anyone can play (`voice/{SOUND}`), recognise, and use to make them say other things. "
        "Share the model only with their agreement, or delete the `voice` folder first."
    )


def _word_beginnings(stretch: Utterance) -> list[bool]:
    starts = {stretch.sounds[0].start, *(word.start for word in stretch.words)}
    return [sound.start in starts for sound in stretch.sounds]


def _choose(stretches: list[Utterance], minutes: float) -> list[Utterance]:
    """Up to `minutes` of speech: first enough to have every label, then the rest in order."""
    seen: Counter[str] = Counter()
    examples_before = []
    for stretch in stretches:
        examples_before.append(min(_EXAMPLES, *(seen[label] for label in stretch.labels)))
        seen.update(stretch.labels)
    order = np.argsort(examples_before, kind="stable")
    lengths = [own.sounds[-1].end - own.sounds[0].start + 2 * _EDGE for own in stretches]
    seconds = np.array(lengths)[order]
    return [stretches[n] for n in sorted(order[np.cumsum(seconds) - seconds < 60 * minutes])]


def _usual_rate(stretches: list[Utterance]) -> int:
    rates: Counter[int] = Counter()
    for stretch in stretches[:: len(stretches) // 20 + 1]:
        try:
            rates[read_audio(stretch.recording.path, end=0.1).rate] += 1
        except AudioError:
            continue  # it is named when the voice is built
    return min(max(rates.most_common(1)[0][0], 8000), _HIGHEST_RATE) if rates else _HIGHEST_RATE


def _read(stretch: Utterance, rate: int) -> tuple[Audio, np.ndarray]:
    """The stretch at the voice's level, and the samples at which its sounds start, are half over, and end."""
    times = np.array([(sound.start, (sound.start + sound.end) / 2, sound.end) for sound in stretch.sounds])
    path, start, end = stretch.recording.path, times.min() - _EDGE, times.max() + _EDGE
    audio = read_audio(path, rate, start, end)
    if audio.silent:
        raise AudioError(f"{path} is silent from {times.min():g} to {times.max():g} s. Check its times.")
    if max(start, 0) + audio.seconds < times.max() - 0.1:
        raise AudioError(f"{path} ends before its labels do, at {times.max():g} s. Is it the right recording?")
    samples = audio.samples - audio.samples.mean()
    power = np.square(samples[: len(samples) // 50 * 50]).reshape(50, -1).mean(axis=1)
    louder_half = np.sqrt(np.sort(power)[25:].mean() + 1e-12)
    gain = min(_LEVEL / louder_half, 0.99 / np.abs(samples).max(), 30)
    before = round(max(-start, 0) * rate)
    after = max(round((end - start) * rate) - before - len(samples), 0)
    samples = np.pad(samples * np.float32(gain), (before, after))
    return Audio(samples, rate), np.round((times - start) * rate).astype(np.int64)


def _comparable(sounds: np.ndarray) -> np.ndarray:
    """Scale [N, 3, cepstra + pitch] so that two cuts taken at random lie about 1 apart."""
    cepstra, octaves = sounds[..., :-1], sounds[..., -1]
    voiced = ~np.isnan(octaves)
    # Pitch counts only between voiced cuts; there a jump of half an octave is as bad as another vowel.
    median = np.median(octaves[voiced]) if voiced.any() else 0
    octaves = np.where(voiced, octaves - median, 0).clip(-1, 1)
    cepstra = cepstra - cepstra.mean(axis=(0, 1))
    # Half-way to equal weights, so that the level counts most, but not alone.
    cepstra /= np.sqrt(cepstra.std(axis=(0, 1)) + 1e-6)
    cepstra /= np.sqrt(2 * np.square(cepstra).sum(axis=-1).mean() + 1e-6)
    return np.dstack([cepstra, PITCH_WEIGHT * octaves, 0.2 * voiced]).astype(np.float16)
