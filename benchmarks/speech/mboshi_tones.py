"""Whether a voice that is built from Mboshi's spelling says every phone, and its tones.

    pip install praat-parselmouth
    python -m benchmarks.speech.mboshi_tones $SEESAY_DATA/mboshi --out mboshi

The voice says each dev sentence from its transcription. That speech and the real recording are aligned to the
sentence, and Praat measures each vowel's median pitch. Two vowels are neighbours if only consonants part them.
"""

import argparse
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import parselmouth

from seesay.corpus.corpus import Recording
from seesay.files.atomic import atomic_folder
from seesay.files.audio import read_audio
from seesay.files.roles import mapped
from seesay.language.letters import letter_phones
from seesay.listening.alignment import learn_alignment
from seesay.listening.sources import find_utterances
from seesay.speech.recorded.melody import tone_of
from seesay.speech.recorded.voice import RecordedVoice
from seesay.training.voice.build import build_voice


def high_over_low(utterance):
    """In semitones, for each high vowel next to a low one; NaN where either has no pitch."""
    audio = read_audio(utterance.recording.path)
    track = parselmouth.Sound(audio.samples.astype(float), audio.rate).to_pitch(0.005, 60, 400)
    times, hertz = track.xs(), track.selected_array["frequency"]
    vowels = []
    for start, end, label in utterance.sounds:
        if tone_of(label) is not None:
            own = hertz[(times >= start) & (times < end) & (hertz > 0)]
            vowels.append((bool(tone_of(label)), 12 * np.log2(np.median(own)) if len(own) else np.nan))
    return [a - b if is_high else b - a for (is_high, a), (other, b) in pairwise(vowels) if is_high != other]


def report(name, utterances):
    steps = np.concatenate(list(map(high_over_low, utterances)))
    print(
        f"{name}: the high vowel is higher in {np.mean(steps > 0):.1%} of {len(steps)} pairs; "
        f"{np.isnan(steps).sum()} have no pitch and count as wrong. Median step {np.nanmedian(steps):.1f} semitones"
    )
    return np.mean(steps > 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()
    with mapped({"caption": "mboshi"}) as roles:
        found = find_utterances([arguments.corpus / "utterances.tsv"], roles=roles)
    found = [replace(u, said=tuple(map(tuple, letter_phones(u.text)))) for u in found]
    dev = [utterance for utterance in found if utterance.held_out]
    aligner, train = learn_alignment([utterance for utterance in found if not utterance.held_out])
    with atomic_folder(arguments.out / "voice") as draft:
        build_voice(train, draft)
    voice, spoken, said = RecordedVoice.load(arguments.out), [], 0
    for utterance in dev:
        path = arguments.out / f"{utterance.recording.path.stem}.wav"
        voice.speak_phones(utterance.said).save(path)
        spoken.append(replace(utterance, recording=Recording(path)))
        stretches = voice.select([phone for word in utterance.said for phone in word])
        middles = voice.segments.cuts[:, 1]
        said += sum(np.count_nonzero((middles > first) & (middles <= last)) for first, last in stretches)
    wanted = sum(len(word) for utterance in dev for word in utterance.said)
    print(f"From {len(train)} utterances, {voice.info.minutes:.1f} minutes. {said} segments for {wanted} dev phones")
    real = report("Recordings", aligner.align(dev))
    print(f"Ratio {report('Voice', aligner.align(spoken)) / real:.2f}")


if __name__ == "__main__":
    main()
