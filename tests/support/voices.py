"""A generated Piper voice whose sound is its input ids, so that a test can read what was said."""

import json
import sys
from itertools import groupby

from onnx import parser, save

from seesay.language import espeak
from seesay.speech.language_files import write_language_files

SYMBOLS = "_^$ !,.:;?abcdefghijklmnopqrstuvwxyzæðøŋœɐɑɒɔəɚɛɜɡɪɹɾʁʃʊʌʏʒʔθʰˈˌː\u0327\u0303"
SENTENCES = [
    "a dog runs in the grass",
    "two dogs run to the water",
    "the dog 's ball is red",
    "a man in a red t-shirt eats an apple",
    "two girls walk to a boy",
    "a boy rides a horse on the beach",
    "he is on the sea",
    "i see a dog",
] * 3


def make_voice(folder, accent="en", speakers=(), **changes):
    graph = parser.parse_model(f"""
        <ir_version: 8, opset_import: ["" : 17]>
        voice (int64[1, N] input, int64[1] input_lengths, float[3] scales {", int64[1] sid" * bool(speakers)})
            => (float[1, N, M] output)
        <int64[1] one = {{1}}, int64[1] two = {{2}}, int64[2] ones = {{1, 1}}, float[1] hundred = {{100}}> {{
            length = Gather(scales, one)
            samples = Mul(length, hundred)
            count = Cast<to = 7>(samples)
            held = {"Add(count, sid)" if speakers else "Identity(count)"}
            repeats = Concat<axis = 0>(ones, held)
            column = Unsqueeze(input, two)
            tiled = Tile(column, repeats)
            output = Cast<to = 1>(tiled)
        }}""")
    path = folder / "tiny.onnx"
    save(graph, path)
    config = {
        "audio": {"sample_rate": 16000},
        "espeak": {"voice": accent},
        "phoneme_id_map": {symbol: [number] for number, symbol in enumerate(SYMBOLS)},
        "num_speakers": max(len(speakers), 1),
        "speaker_id_map": {name: number for number, name in enumerate(speakers)},
    }
    (folder / "tiny.onnx.json").write_text(json.dumps(config | changes), encoding="utf-8")
    return str(path)


def said(audio):
    """The symbols that the generated voice was given. Its first sample is the id 1."""
    ids = [round(float(level / audio.samples[0])) for level, _ in groupby(audio.samples)]
    return "".join(SYMBOLS[number] for number in ids if number > 2)


def make_language_files(folder, language="en", sentences=SENTENCES):
    write_language_files(folder, "words", language, [sentence.split() for sentence in sentences])
    return folder


def hide_modules(monkeypatch, *names):
    """Act as the base install does, where the phones extra is missing."""
    for name in names:
        monkeypatch.setitem(sys.modules, name, None)
    monkeypatch.setattr(espeak, "_engine", espeak._Engine)
