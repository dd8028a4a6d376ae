"""Every reader of users' files, with sound samples to damage. Hypothesis and benchmarks/robustness/fuzz.py share them.

Each function lays out a folder, and gives the samples' paths and a call that reads one and uses what it holds.
"""

import json
import os
import shutil
from pathlib import Path
from unittest import mock

import numpy as np
import soundfile
from PIL import Image
from support.corpora import elan_text, make_file, make_picture, make_recording, praat_text
from support.field import hum, open_recorder, speak
from support.tones import record, whistle
from support.voices import make_voice

from seesay.captioner import Captioner
from seesay.captioner.corrections import write_corrections
from seesay.captioner.results_file import ResultsFile
from seesay.consent.made import made_of, note_made
from seesay.corpus.corpus import Picture
from seesay.corpus.read import read_corpus
from seesay.corpus.survey import survey_corpus
from seesay.errors import SeesayError
from seesay.fieldwork import consent, review
from seesay.fieldwork.cut import cut_session
from seesay.fieldwork.take_sound import checked_sound
from seesay.files.audio import read_pieces
from seesay.files.pictures import load_picture
from seesay.files.tables import write_table
from seesay.files.text import read_lines
from seesay.language.inventories import load_inventory
from seesay.language.parses import format_conllu, read_conllu
from seesay.language.phones import split_phone_words, split_phones
from seesay.language.transducer import load_transducer
from seesay.listening.timed_labels import read_timed_labels
from seesay.listening.units import Codebook
from seesay.metrics.meaning import MeaningMap
from seesay.metrics.phonesim import picturesim
from seesay.models.validation import TrainingPictures, picture_key
from seesay.papers.phi_lstm.chunks import chunk
from seesay.reports.kit.wording import default_wording
from seesay.reports.survey import format_survey
from seesay.scoring import score
from seesay.scoring.held_out import held_out_descriptions
from seesay.scoring.ratings import read_ratings
from seesay.scoring.sources import read_score_files
from seesay.speech.phrasing import sayable
from seesay.speech.piper import PiperVoice
from seesay.speech.recorded.voice import RecordedVoice
from seesay.study.analysis import Analysis
from seesay.study.database import Study
from seesay.study.exchange import export_study, import_files
from seesay.study.mturk import list_key
from seesay.study.pool import progress
from seesay.study.settings import default_settings_text, read_settings
from seesay.training.networks.meaning import fit_meaning_map
from seesay.training.voice.build import build_voice
from seesay.vision.features import Features

TESTS = Path(__file__).parents[1]
TIERS = {"picture": [(0, 1, "a.jpg")], "caption@Ana": [(0, 1, "a dog")], "phones@Ana": [(0, 0.5, "d"), (0.5, 1, "ɔ")]}
CAPTIONS = {
    "a.csv": 'image,caption,phones,audio,start,end,split\na.jpg,"a, dog",ə dˈɔɡ,a.wav,0,0:01,dev\nb,a cat,,,,,\n',
    "a.token.txt": "a.jpg#0\tA dog runs .\na.jpg#1\tThe dog\nb.jpg#0\tA cat .\n",
    "results.csv": "image_name| comment_number| comment\na.jpg| 0| A dog .\nb.jpg| 1| A cat\n",
    "a.jsonl": '{"id": "a.jpg", "tokens": ["u1", "u2"], "text": null}\n{"id": "b.jpg", "text": "a cat"}\n',
    "coco.json": '{"images": [{"id": 1, "file_name": "a.jpg"}], "annotations": [{"image_id": 1, "caption": "a"}]}',
    "karpathy.json": '{"images": [{"filename": "a.jpg", "split": "val", "sentences": [{"tokens": ["a"]}]}]}',
    "lists.csv": "id,image_id,refs,prediction,speaker,consent\n1,a,\"['a dog', 'it']\",a,S1,train voice\n",
    "plain.json": '{"a.jpg": ["a dog", "the dog"], "b": "a cat"}',
}


def files(folder, texts):
    return [make_file(folder / name, text) for name, text in texts.items()]


def corpora(folder):
    make_picture(folder / "a.jpg"), make_picture(folder / "b.jpg"), make_recording(folder / "a.wav")
    write_table(folder / "a.xlsx", ["image", "caption"], [("a.jpg", "a dog")])
    others = {
        "a.eaf": elan_text(TIERS, '<MEDIA_DESCRIPTOR MEDIA_URL="file:///a.wav" TIME_ORIGIN="10"/>'),
        "a.TextGrid": praat_text(TIERS),
        "b.TextGrid": '"Praat chronological TextGrid text file" -1 3 1 "IntervalTier" "tx" -1 3 1 0 1 "\\sw"',
        "s_linker.txt": "/sdcard/a.jpg ; /sdcard/a.wav\n",
        "wav2capt.txt": "a.wav a.jpg #0\n",
    }
    samples = [*files(folder, CAPTIONS | others), folder / "a.xlsx"]
    return samples, lambda path: format_survey(survey_corpus(read_corpus(path)))


def scores(folder):
    def use(path):
        (given,) = read_score_files([path])
        for unit in ("words", "phones", "chars"):
            score({key: own[:1] for key, own in given.items()}, given, unit).to_json()

    return files(folder, CAPTIONS | {"words.txt": "The dog's t-shirt (red)\n\nAH0 D AO1 G\nðə dˈɔɡ\n"}), use


def ratings(folder):
    texts = {
        "expert.txt": "a.jpg\tb.jpg#2\t1\t1\t2\na.jpg\ta.jpg#2\t4\t3\t4\n",
        "crowd.txt": "a.jpg\tb.jpg#2\t0.333\t1\t2\n",
        "a.csv": 'image;caption;rating 1;rating 2;question\na.jpg;a dog;2,5;n/a;x\nb.jpg;a cat;"[1, 2]";3;x\n',
    }
    return files(folder, texts), read_ratings


def lexicons(folder):
    texts = {
        "cmu.dict": ";;; words\nA  AH0\nA(2)  EY1\nDOG  D AO1 G\n",
        "kaldi.txt": "dog\t1.0\td ɔ ɡ\n<unk>\tspn\n",
        "a.tsv": "word\tphones\tvoice\ndog\tD AO1 G\tdˈɒɡ|dˈɒɡ\na\tAH0\tɐ\n",
    }
    return files(folder, texts), lambda path: load_transducer(path).words(["AH", "D", "AO", "G"])


def phones(folder):
    def use(path):
        for line in read_lines(path):
            sayable(split_phone_words(line))
        if path.stem == "a":
            split_phones("ngamba t͡ʃa", load_inventory(path))

    texts = {
        "a.csv": "letter,ipa\nng,ŋ\nmb,ᵐb\n",
        "a.txt": "t͡ʃʰ\nãː˥\n",
        "b.txt": "SIL D AO1 | G\nt_h @ r\\\nˈmbo.ʃi\n",
    }
    return files(folder, texts), use


def parses(folder):
    rows = [
        "1-2 du _ _ _ _ _ _ _ _",
        "1 de _ ADP _ _ 3 case _ _",
        "2 le _ DET _ _ 3 det _ _",
        "3 pain _ NOUN _ _ 0 root",
    ]

    def use(path):
        format_conllu(found := read_conllu(path)), list(map(chunk, found))

    return files(folder, {"a.conllu": "\n".join(rows).replace(" ", "\t")}), use


def timed_labels(folder):
    texts = {
        "a.tsv": "audio\tphones\ttimes\tsplit\na.wav\ta | m\t0.0-0.2 0.2-0.4\ttrain\n",
        "b.csv": "audio,start,end,phone\na.wav,0,0.2,a\na.wav,0.2,0.4,m\n",
        "a.TextGrid": praat_text(TIERS),
    }
    make_recording(folder / "a.wav")
    return files(folder, texts), read_timed_labels


def audio(folder):
    import av

    sound, paths = whistle("a", 8000).samples[:800], [folder / f"a.{kind}" for kind in ("wav", "flac", "ogg", "mp3")]
    for path in paths:
        soundfile.write(path, np.stack([sound, sound], axis=1), 8000)
    with av.open(folder / "a.m4a", "w") as container:
        stream = container.add_stream("aac", rate=8000, layout="mono")
        frame = av.AudioFrame.from_ndarray(sound[None], format="fltp", layout="mono")
        frame.rate = 8000
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return [*paths, folder / "a.m4a"], lambda path: list(read_pieces(path, 16_000, 20))


def pictures(folder):
    samples = [make_picture(folder / f"a.{kind}") for kind in ("jpg", "png", "gif", "tiff", "webp", "bmp")]
    Image.fromarray(np.eye(4, dtype=np.uint16) * 4000).save(folder / "deep.png")
    return [*samples, folder / "deep.png"], lambda path: load_picture(path, at_least=4)


def model_folders(folder):
    model = shutil.copytree(TESTS / "fixtures" / "model-format-1", folder / "m")
    features = Features(np.ones((1, 768), np.float32), np.ones((1, 4, 768), np.float32))

    def use(path):
        captioner = Captioner(model, any_kind=True)
        captioner.describe_features(features), captioner.narrator.lexicon and load_transducer(model / "lexicon.tsv")

    return [model / name for name in ("model.json", "familiar.safetensors", "word_model.npz", "lexicon.tsv")], use


def format_2_folders(folder):
    models = shutil.copytree(TESTS / "fixtures" / "model-format-2", folder / "m")
    picture = Picture("a", make_picture(folder / "a.jpg"), "test", ())

    def use(path):
        model = models / path.relative_to(models).parts[0]
        captioner = Captioner(model, any_kind=True)
        if path.name == "learnt.json":
            for said in TrainingPictures.load(model).said.values():
                held_out_descriptions(captioner, [picture], {picture_key(picture.path): said})["a"].to_json()
            return
        cells = 16 if model.name == "nearest" else 0
        features = Features(np.ones((1, 768), np.float32), np.ones((1, cells, 768), np.float32))
        (description,) = captioner.describe_features(features)
        description.to_json()

    nearest = ["descriptions.json", "learnt.json", "chooser.safetensors"]
    consensus = ["model.json", "jury.safetensors", "viewer.safetensors"]
    samples = [models / "nearest" / name for name in nearest]
    return samples + [models / "consensus" / name for name in consensus], use


def model_parts(folder):
    build_voice([record(folder / "a.wav", "mia")], folder / "voice", stand_ins=lambda heard: {"e": "i"})
    fit_meaning_map([list("ab"), list("ba")], np.eye(2)).save(folder)
    Codebook("a/b", 1, 0.1, np.zeros(2), np.ones(2), np.eye(2)).save(folder / "units.safetensors")
    piper = make_voice(folder, speakers=["ana", "bo"])

    def use(path):
        if path.parent.name == "voice":
            RecordedVoice.load(folder).speak(list("ami"))
        elif path.stem == "meaning":
            picturesim([list("ab")], [[list("ba")]], MeaningMap.load(folder), np.ones((1, 2)), None)
        elif path.stem == "units":
            Codebook.load(path).stand_ins(["u0"])
        else:
            PiperVoice(piper).ids("hˈaɪ")

    parts = ("voice/voice.json", "voice/segments.safetensors", "meaning.safetensors", "units.safetensors")
    return [folder / name for name in (*parts, "tiny.onnx.json")], use


def results(folder):
    said = {"model": "0" * 12, "image": "a.jpg", "tokens": ["a"], "text": "A.", "audio": None}

    def use(path):
        ResultsFile(path, "0" * 12, ["0" * 12]).resume([Path("a.jpg")], folder, "espeak at 1")
        found = ResultsFile(path, "0" * 12, ["0" * 12])
        rows = [(found.picture_of(record), record) for record in found.records if "error" not in record]
        write_corrections(folder / "a.csv", rows, "words", True)

    return files(folder, {"a.jsonl": json.dumps(said | {"confidence": 0.5, "unsure": False}) + "\n"}), use


def studies(folder):
    original = TESTS / "study" / "format-1.study"
    with Study(Path(shutil.copy(original, folder / "a.study"))) as study:
        export_study(study, folder / "ratings.csv")
        answers = '"[{""overall_2"": {""3"": true}}]"'
        mturk = f"AssignmentId,WorkerId,Input.list,Answer.overall_1,Answer.taskAnswers\nA,W,{list_key(study, 1)},2,"

    def use(path):
        if path.suffix == ".toml":
            return read_settings(path)
        with Study(path if path.suffix == ".study" else Path(shutil.copy(original, folder / "b.study"))) as study:
            if path.suffix == ".csv":
                import_files(study, [path])
            analysis = Analysis(study, study.assignments())
            return progress(study), [*analysis.means(), *analysis.controls(), *analysis.raters()]

    texts = {"mturk.csv": mturk + answers, "a.toml": default_settings_text()}
    return [*files(folder, texts), folder / "ratings.csv", folder / "a.study"], use


def takes(folder):
    recorder = open_recorder(folder / "sound")
    key = speak(recorder, 1)
    home = recorder.store.folder
    note_made("book", folder / "book.html", recorder.store.register().speakers[0].ids)
    make_file(home / "verdicts.csv", "shown,by,verdict,model\npictures/a.png,S1,right,\n")

    # Each use is on a new computer, or the withdrawal below would hold for the next.
    @mock.patch.dict(
        os.environ, XDG_DATA_HOME=str(folder / "copy" / "data"), XDG_STATE_HOME=str(folder / "copy" / "state")
    )
    def use(path):
        shutil.rmtree(folder / "copy", ignore_errors=True)
        copy = open_recorder(shutil.copytree(folder / "sound", folder / "copy"))
        review.progress(copy), copy.next_picture(key), made_of(copy.store.folder, frozenset())
        for row in copy.store.rows("captions.csv"):
            review.delete_take(copy.store, row["audio"])
        consent.set_consent(copy.store, "S1", [], withdrawn=True)
        consent.erase(copy.store, "S1")

    names = ["captions.csv", "verdicts.csv", "consent/history.csv", ".record/speakers.json", ".record/made.json"]
    return [home / name for name in names], use


def sessions(folder):
    make_picture(folder / "pictures" / "a.jpg")
    sound = np.pad(hum(rate=8000).samples, 1600)
    soundfile.write(folder / "a.wav", sound, 8000)
    soundfile.write(folder / "float.wav", sound, 8000, "FLOAT")

    def use(path):
        cut_session(path, folder / "pictures", folder / "a.tsv", overwrite=True)

    return [folder / "a.wav", folder / "float.wav"], use


def uploads(folder):
    hum(rate=8000).save(folder / "a.wav")
    return [folder / "a.wav"], lambda path: checked_sound(path.read_bytes())


def wordings(folder):
    def use(path):
        wording = default_wording("seesay.fieldwork", "book.toml").changed(path)
        wording.say("page", number=1), wording.prompt_address("title")

    text = 'language = "ar"\ndirection = "rtl"\n[wording]\ntitle = "\\u0643"\npage = "{number}"\n'
    return files(folder, {"a.toml": text}), use


READERS = {
    reader.__name__: reader
    for reader in (
        *(corpora, scores, ratings, lexicons, phones, parses, timed_labels),
        *(audio, pictures, model_folders, format_2_folders, model_parts, results),
        *(studies, takes, sessions, uploads, wordings),
    )
}


def read_as(path, content, use):
    """Use `content` in the sample's place. False if it is refused, which only seesay's own error may do."""
    sound = path.read_bytes()
    path.write_bytes(content)
    try:
        use(path)
        return True
    except SeesayError:
        return False
    finally:
        path.write_bytes(sound)
