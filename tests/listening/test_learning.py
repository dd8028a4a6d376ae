"""Aligning, transcribing and speaking a whistled language from its untimed transcriptions."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.tones import SECONDS, hear, record, write_tiny_recogniser

from seesay.corpus.corpus import Caption, Corpus, Picture, Recording
from seesay.files.tables import read_table, write_table
from seesay.files.tiers import Interval, read_tiers
from seesay.listening import ctc_network, speech_models
from seesay.listening.alignment import NotAlignedError, learn_alignment
from seesay.listening.orthography import Orthography
from seesay.listening.sources import find_utterances
from seesay.listening.transcripts import save_tiers
from seesay.models.folder import open_model, write_info
from seesay.models.narrator import narrator_of
from seesay.speech.recorded.voice import RecordedVoice
from seesay.speech.utterances import Utterance
from seesay.training.networks.plan import Examples
from seesay.training.recipes.words import WordsRecipe, WordsSettings
from seesay.training.voice.add import corpus_voice

WORDS = ["mia", "sua", "mu", "sami", "si", "mau"]
SENTENCES = [" ".join(np.random.default_rng(seed).choice(WORDS, 3)) for seed in range(24)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whistled")
    for number, sentence in enumerate(SENTENCES):
        record(folder / f"{number}.wav", "__" + sentence.replace(" ", "") + "_")
    return folder


@pytest.fixture
def model(tmp_path):
    """Any model that writes words of a language that is read letter by letter."""
    copy = shutil.copytree(Path(__file__).parents[1] / "fixtures/model-format-1", tmp_path / "model")
    write_info(copy, open_model(copy).info.model_copy(update={"kind": "words", "language": "und", "files": ("a",)}))
    return copy


def utterances(folder, sentences=SENTENCES):
    return [
        Utterance(Recording(folder / f"{number}.wav"), said=tuple(map(tuple, sentence.split())))
        for number, sentence in enumerate(sentences)
    ]


def table(path, folder, **columns):
    audio = [folder / f"{number}.wav" for number in range(len(SENTENCES))]
    write_table(path, ["audio", *columns], zip(audio, *columns.values(), strict=True))
    return path


def spaced(sentence):
    return " | ".join(map(" ".join, sentence.split()))


def test_each_sound_gets_its_time(folder):
    _, timed = learn_alignment(utterances(folder))
    assert len(timed) == len(SENTENCES)
    for utterance, sentence in zip(timed, SENTENCES, strict=True):
        starts = [sound.start for sound in utterance.sounds]
        assert starts == pytest.approx(SECONDS * (2 + np.arange(len(starts))), abs=0.06)
        assert [word.label for word in utterance.words] == sentence.split()


def test_a_row_that_does_not_fit_is_named_and_left_out(folder, caplog):
    _, timed = learn_alignment(utterances(folder, [*SENTENCES[:-1], "the dog runs"]))
    assert len(timed) == len(SENTENCES) - 1
    assert "23.wav does not fit its text, 'the dog runs'" in caplog.text


def test_translations_are_refused(folder):
    letters = np.random.default_rng(0).choice(list("etonrl"), (len(SENTENCES), 2, 4))
    with pytest.raises(NotAlignedError, match="do not fit"):
        learn_alignment(utterances(folder, [" ".join(map("".join, words)) for words in letters]))


def test_training_gets_a_voice_or_hears_why_not(folder, tmp_path, caplog):
    captions = [Caption(text, audio=Recording(folder / f"{n}.wav"), speaker="Ana") for n, text in enumerate(SENTENCES)]

    def phones(caption):
        return caption.text.split()

    for wrong, reason in (
        (captions[:3], "too little"),
        ([*captions, replace(captions[0], speaker="Ben")], "--set speaker=NAME"),
        ([replace(caption, consent=frozenset(["train"])) for caption in captions], "record of consent"),
    ):
        assert corpus_voice(wrong, phones, tmp_path) == []
        assert reason in caplog.records[-1].message
        assert not any(tmp_path.iterdir())
    assert "real person's speech" in corpus_voice(captions, phones, tmp_path)[0]
    assert hear(RecordedVoice.load(tmp_path).speak(list("sumai"))) == "sumai"


def test_a_voice_comes_from_spelling_in_a_chosen_column(cli, folder, model, tmp_path):
    source = table(tmp_path / "a.tsv", folder, whistled=[f"{text.capitalize()}." for text in SENTENCES])
    assert "--map caption=NAME" in cli("voice", source, "--model", model).err
    outcome = cli("voice", source, "--model", model, "--map", "caption=whistled")
    assert (outcome.code, "records no consent" in outcome.err) == (0, True), outcome.err
    assert hear(narrator_of(open_model(model)).speak_text("Musí máu")) == "musimau"


def test_a_corrected_row_needs_no_times(cli, folder, model, tmp_path):
    phones = list(map(spaced, SENTENCES))
    times = [" ".join(f"{n / 5}-{n / 5 + 0.2:.1f}" for n in range(2, 2 + len(s.replace(" ", "")))) for s in SENTENCES]
    phones[0], times[0] = phones[0].replace("m", "mʲ").replace("s", "sʲ"), "0.4-0.6"
    assert cli("voice", table(tmp_path / "a.tsv", folder, phones=phones, times=times), "--model", model).code == 0
    assert {"mʲ", "sʲ"} & set(RecordedVoice.load(model).info.labels)


def test_a_voice_comes_from_elan_files_and_names_its_speaker(cli, folder, model, tmp_path):
    for number, sentence in enumerate(SENTENCES):
        tiers = {("tx", "Ana"): [Interval(0, 9, sentence)]}
        save_tiers(tmp_path / f"elan/{number}.eaf", tiers, folder / f"{number}.wav")
    assert "The voice is that of Ana." in cli("voice", tmp_path / "elan", "--model", model).err
    assert RecordedVoice.load(model).info.labels == list("aimsu")


def test_only_a_speaker_who_agreed_becomes_a_voice(cli, folder, model, tmp_path):
    speakers, consents = ["Ben"] * 3 + ["Ana"] * 21, ["train"] * 3 + ["train voice"] * 21
    source = table(tmp_path / "a.tsv", folder, caption=SENTENCES, speaker=speakers, consent=consents)
    assert cli("voice", source, "--model", model, "--speaker", "Ben").code == 2
    assert "3 captions of Ben" in cli("voice", source, "--model", model).err
    assert open_model(model).info.shareable is False
    assert open_model(model).info.files == ("a", "voice")


def test_a_refusal_in_one_source_binds_the_others(cli, folder, model, tmp_path):
    speakers = ["Ben"] * 3 + ["Ana"] * 21
    asked = table(tmp_path / "a.tsv", folder, caption=SENTENCES, speaker=speakers, consent=["no"] * 3 + ["yes"] * 21)
    unasked = table(tmp_path / "b.tsv", folder, caption=SENTENCES, speaker=speakers)
    assert "No recording is by 'Ben'" in cli("voice", asked, unasked, "--model", model, "--speaker", "Ben").err
    assert {u.consent for u in find_utterances([asked, unasked]) if u.speaker == "Ben"} == {frozenset()}


def test_added_text_does_not_cost_a_corpus_with_consent_its_voice(folder, tmp_path):
    captions = [
        Caption(text, audio=Recording(folder / f"{n}.wav"), speaker="AB"[n > 1], consent=frozenset(["voice"]))
        for n, text in enumerate(SENTENCES)
    ] + [Caption("mia mu", corrected=True)]
    corpus = Corpus("corpus", "table", (Picture("a", Path("a.png"), "train", tuple(captions)),))
    WordsRecipe(WordsSettings(), [corpus]).write_parts(tmp_path, Examples(captions, [], []))
    assert RecordedVoice.load(tmp_path).info.labels == list("aimsu")


@pytest.fixture
def learn(cli, folder, monkeypatch):
    monkeypatch.setenv("SEESAY_CACHE", str(folder / "cache"))
    monkeypatch.setattr(ctc_network, "_LEAST_STEPS", 250)
    monkeypatch.setattr(ctc_network, "_BATCH_FRAMES", 100)
    if not (folder / "tiny").exists():
        write_tiny_recogniser(folder / "tiny")
    return lambda *arguments: cli("transcribe", *arguments, "--set", f"speech_model={folder / 'tiny'}")


def test_the_rest_is_drafted_in_the_corpus_own_spelling_also_by_the_saved_recogniser(learn, cli, folder, tmp_path):
    typed = [text.replace("u", "ú").replace("s", "+").replace("m", "ŋ") for text in SENTENCES]
    splits = ["dev"] * 2 + ["train"] * 22
    source = table(tmp_path / "a.tsv", folder, caption=[f"{typed[0]} ŋi", *typed[1:-2], "", ""], split=splits)
    outcome = learn(source, "--learn", source, "--save", tmp_path / "saved", "--out", tmp_path / "b.tsv")
    assert f"2 dev utterances: {200 / (2 + len(''.join(SENTENCES[:2]).replace(' ', ''))):.1f}% without" in outcome.err
    rows = read_table(tmp_path / "b.tsv", {"audio": ()}, others=True).rows
    assert [row["caption"] for row in rows] == [f"{typed[0]} ŋi", *typed[1:]]
    assert [row["heard"] for row in rows] == typed[:2] + [""] * 22
    assert [row["draft"] for row in rows] == [""] * 22 + ["yes"] * 2

    moved = (tmp_path / "saved").rename(tmp_path / "moved")
    assert str(tmp_path.parent) not in (moved / "recogniser.json").read_text("utf-8")
    outcome = cli("transcribe", source, "--recogniser", moved, "--out", tmp_path / "c.tsv")
    assert "Learning" not in outcome.err and (tmp_path / "c.tsv").read_bytes() == (tmp_path / "b.tsv").read_bytes()
    corrected = table(tmp_path / "d.tsv", folder, caption=[*typed[:-2], "ŋi ŋi", ""])
    assert (
        "Drafted 1 utterance;" in cli("transcribe", corrected, "--recogniser", moved, "--out", tmp_path / "e.csv").err
    )


def test_too_little_speech_is_refused_before_a_download(cli, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(speech_models, "fetch_folder", lambda *_: pytest.fail("it downloads"))
    source = table(tmp_path / "a.tsv", folder, caption=SENTENCES[:3] + [""] * 21)
    assert "too little to learn" in cli("transcribe", "--learn", source, "--save", tmp_path / "saved").err
    assert not (tmp_path / "saved").exists()


def test_saving_replaces_nothing_but_a_recogniser(cli, folder, saved, tmp_path):
    source = table(tmp_path / "a.tsv", folder, caption=SENTENCES)
    for arguments, message in (
        (["--learn", source, "--save", tmp_path, "--overwrite"], "did not write"),
        (["--learn", source, "--save", source, "--overwrite"], "did not write"),
        (["--learn", source, "--save", saved], "add --overwrite"),
        ([source, "--learn", source, "--save", tmp_path / "new", "--out", tmp_path / "new/b.tsv"], "somewhere else"),
        ([source, "--save", tmp_path / "new", "--out", tmp_path / "b.tsv"], "Add --learn"),
        (["--learn", source], "--out draft.tsv"),
    ):
        assert message in cli("transcribe", *arguments).err


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """A recogniser of the first format, with the speech model that it was learnt with. Never make it again."""
    fixture = Path(__file__).parent / "recogniser-format-1"
    monkeypatch.setenv("SEESAY_MODELS", str(fixture))
    return shutil.copytree(fixture / "saved", tmp_path / "saved")


@pytest.mark.parametrize("cut", ["cut.csv", "cut.eaf", "cut.TextGrid"])
def test_a_recogniser_of_format_1_drafts_a_story_that_was_cut_with_no_pictures(cli, saved, tmp_path, cut):
    record(tmp_path / "story.wav", "__samimausua______suasamimau___")
    assert cli("cut", tmp_path / "story.wav", "--out", tmp_path / cut).code == 0
    outcome = cli("transcribe", tmp_path / cut, "--recogniser", saved, "--out", tmp_path / "draft.TextGrid")
    assert outcome.code == 0, outcome.err
    tiers = {tier.name: tier.intervals for tier in read_tiers(tmp_path / "draft.TextGrid").tiers}
    assert [caption.label for caption in tiers["caption"]] == ["Samí mau sua.", "Sua samí mau."]
    assert [word.start for word in tiers["words"]] == pytest.approx([0.4, 1.2, 1.8, 3.6, 4.2, 5], abs=0.06)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("recogniser.json", lambda data: data.replace(b'"format": 1', b'"format": 2'), "Upgrade seesay"),
        ("recogniser.json", lambda data: data.replace(b'"symbols"', b'"signs"'), "is damaged"),
        ("recogniser.json", lambda data: data.replace(b'"u",', b'"u", "x",'), "is damaged"),
        ("recogniser.json", lambda data: data.replace(b'"u": ', b'"u": 9'), "is damaged"),
        ("recogniser.json", lambda data: data.replace(b'"speech_width": ', b'"speech_width": 1'), "no longer the"),
        ("recogniser.safetensors", lambda data: data[:-9], "is damaged"),
        ("recogniser.safetensors", lambda data: data[:-9] + b"\1" * 9, "is damaged"),
    ],
)
def test_a_damaged_recogniser_is_named(cli, folder, saved, tmp_path, name, change, message):
    (saved / name).write_bytes(change((saved / name).read_bytes()))
    outcome = cli("transcribe", folder / "0.wav", "--recogniser", saved, "--out", tmp_path / "b.tsv")
    assert outcome.code == 1 and message in outcome.err


def test_phones_are_drafted_as_they_were_typed_with_times(learn, folder, tmp_path):
    typed = [spaced(text).replace("s", "tS").replace("a", "a:") for text in SENTENCES]
    source = table(tmp_path / "a.tsv", folder, phones=["", *typed[1:]])
    assert learn(folder / "0.wav", "--learn", source, "--out", tmp_path / "a.TextGrid").code == 0
    tiers = {tier.name: tier.intervals for tier in read_tiers(tmp_path / "a.TextGrid").tiers}
    assert [phone.label for phone in tiers["phones"]] == typed[0].replace("|", "").split()
    assert (len(tiers["words"]), tiers["phones"][1].start) == (3, pytest.approx(0.6, abs=0.06))


def test_every_transcribed_row_stays_as_it_is(learn, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(ctc_network, "_MOST_STEPS", 20)
    rows = [[folder / f"{n}.wav", spaced(text), "yes" if n else "no"] for n, text in enumerate(SENTENCES)]
    rows.append([rows[1][0], rows[1][1].replace("| ", ""), "yes"])  # a second opinion on word breaks
    write_table(tmp_path / "a.tsv", ["audio", "phones", "consent"], rows)
    outcome = learn(tmp_path / "a.tsv", "--learn", tmp_path / "a.tsv", "--out", tmp_path / "b.tsv")
    assert "Drafted 0 utterances" in outcome.err
    written = read_table(tmp_path / "b.tsv", {"audio": ()}, others=True)
    assert [row["phones"] for row in written] == [row[1] for row in rows]


def test_captions_that_were_taken_for_ipa_come_back_in_one_column():
    typed = Utterance(Recording(Path("a.wav")), text="ŋia sua", phones="ŋia sua")
    kept = Orthography.of([typed]).keep(typed, typed)
    assert (kept.text, kept.phones) == (None, "ŋia sua")


def test_nothing_is_learnt_without_consent(learn, folder, tmp_path):
    source = table(tmp_path / "a.tsv", folder, caption=SENTENCES, consent=["voice"] * len(SENTENCES))
    for method in (["--learn", source], ["--units", 5]):
        assert "may train a model" in learn(source, *method, "--out", tmp_path / "b.tsv").err
    assert not (tmp_path / "b.tsv").exists()


def test_an_elan_file_needs_no_picture_to_be_transcribed(folder, tmp_path):
    tiers = {("tx", "Ana"): [Interval(0.4, 1, "mau"), Interval(1, 1.8, "sami")]}
    save_tiers(tmp_path / "a.eaf", tiers, folder / "0.wav")
    found = [(u.speaker, u.text, u.recording.end) for u in find_utterances([tmp_path / "a.eaf"])]
    assert found == [("Ana", "mau", 1), ("Ana", "sami", 1.8)]
