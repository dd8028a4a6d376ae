"""The commands of docs/guides/linguist.md, run in order, from no corpus."""

import base64
import io
import re
import secrets
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from fastapi.testclient import TestClient
from PIL import Image
from support.corpora import make_file
from support.field import EVERYTHING, PLACE
from support.models import COLOURS, SHAPES, draw_shape
from support.tones import hear, record, whistle, write_tiny_recogniser

from seesay.consent.made import WITHDRAWN_FILE
from seesay.corpus.read import read_corpus
from seesay.fieldwork import consent, review
from seesay.fieldwork.store import TAKES, Store
from seesay.files.audio import read_audio
from seesay.files.tables import read_table
from seesay.listening import ctc_network
from seesay.web import server

ROOT = Path(__file__).parents[1]
WHISTLES = {"red": "ma", "green": "mi", "blue": "mu", "circle": "sa", "square": "si"}
SPELLING = {word: sounds.replace("s", "sh") for word, sounds in WHISTLES.items()}
NAMES = "Ana", "Benedito"
# What the guide leaves to the reference pages. They run before the book is made.
SIDE_PATHS = """seesay cut session.wav --pictures pictures --out session.tsv --speaker Chika
seesay evaluate draft.tsv --model my-writer --report report.html
seesay describe new-pictures --model my-writer --table corrections.xlsx
seesay train draft.tsv corrections.xlsx --out corrected --set inventory=letters.csv
"""


def sounds_for(name):
    return "ua" + "".join(WHISTLES[word] for word in Path(name).stem.split("-")[:2])


def spelling_for(name):
    return "u a " + " ".join(SPELLING[word] for word in Path(name).stem.split("-")[:2])


@pytest.fixture
def laptop(tmp_path, monkeypatch):
    """Pictures with a GPS position, one long session, and an inventory."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    exif = Image.Exif()
    exif.get_ifd(0x8825).update({1: "S", 2: (1.0, 9.0, 4.5), 28: PLACE.encode()})
    for folder, numbers in ("pictures", range(3)), ("new-pictures", [4]):
        Path(folder).mkdir()
        for colour, shape, number in ((c, s, n) for c in COLOURS for s in SHAPES for n in numbers):
            draw_shape(colour, shape, number).save(f"{folder}/{colour}-{shape}-{number}.png", exif=exif)
    whistle("".join(f"______{sounds_for(path)}" for path in sorted(Path("pictures").iterdir()))).save("session.wav")
    Path("letters.csv").write_text("letter,ipa\nsh,ʃ\n", encoding="utf-8")


def name_of(shown):
    """What a speaker sees in the picture that the page got."""
    pixels = np.asarray(Image.open(io.BytesIO(base64.b64decode(shown["picture"].partition(",")[2]))))
    ink = pixels.min(axis=2) < 128
    box = ink.any(axis=0).sum() * ink.any(axis=1).sum()
    return f"{COLOURS[pixels[ink].mean(axis=0).argmax()]}-{SHAPES[int(ink.sum() > 0.9 * box)]}"


def simulated_speakers():
    """Stands in for serving: two speakers describe every picture that the app offers them."""
    keys = [secrets.token_hex(16) for _ in NAMES]

    def run(app, listener, certificate):
        store = Store(Path("fieldwork"))
        for number, (key, name) in enumerate(zip(keys, NAMES, strict=True), 1):
            phone = TestClient(app, f"https://127.0.0.1/r/{store.register().link}/", headers={"X-Speaker": key})
            phone.put("consent", json={"consent": EVERYTHING if name == "Ana" else ["train", "voice"]})
            consent.rename(store, f"S{number}", name)
            while shown := phone.post("next").raise_for_status().json():
                if shown["said"]:
                    phone.put(f"verdicts/{shown['id']}?verdict=right").raise_for_status()
                address = f"takes/{secrets.token_hex(6)}?picture={shown['id']}" + "&verdict=right" * bool(shown["said"])
                wav = whistle(f"_{sounds_for(name_of(shown))}_").to_wav_bytes()
                phone.put(address, content=wav).raise_for_status()

    return run


def type_transcriptions():
    """For all but the corrections by ear."""
    store = Store(Path("fieldwork"))
    for row in store.rows(TAKES):
        if not row["verdict"]:
            review.write_cell(store, row["audio"], "caption", spelling_for(row["image"]))


def assert_holds_none(model, private):
    for file in filter(Path.is_file, Path(model).rglob("*")):
        content = file.read_bytes() if file.suffix in (".md", ".json", ".csv", ".tsv", ".txt") else None
        for secret in private:
            # Three letters turn up by chance among weights, so short names are sought in text files only.
            assert secret.encode() not in (content or (file.read_bytes() if len(secret) > 5 else b"")), file
            assert secret not in str(file)


def test_the_page(cli, laptop, tmp_path, monkeypatch):
    monkeypatch.setattr(server, "run", simulated_speakers())
    monkeypatch.setattr(ctc_network, "_LEAST_STEPS", 150)
    monkeypatch.setattr(ctc_network, "_BATCH_FRAMES", 100)
    added = {"record": ["--port", 0], "transcribe": ["--set", f"speech_model={write_tiny_recogniser(tmp_path / 't')}"]}
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/guides/linguist.md").read_text("utf-8"), re.DOTALL)
    for line in "".join(blocks).replace("seesay book", SIDE_PATHS + "seesay book").splitlines():
        program, *command = shlex.split(re.sub(r'--text ".*?"', '--text "shi mu ma"', line))
        if command[0] == "transcribe":
            type_transcriptions()
        outcome = cli(*command, *added.get(command[0], []))
        assert (program, outcome.code) == ("seesay", 0), f"{line}\n{outcome.err}"
        if "--withdraw" in command:
            made = "my-model", "my-writer", "our-model", "book.html", "our-words.html"
            assert all(name in outcome.out for name in made)

    assert len(read_corpus(Path("session.tsv")).pictures) == 18
    for path in Path("new-pictures").iterdir():
        assert hear(read_audio(f"spoken/{path.stem}.wav")).endswith(sounds_for(path))
    assert hear(read_audio("sentence.wav")) == "simuma"  # which nobody recorded
    for table in "draft.tsv", "corrections.xlsx":
        rows = read_table(Path(table), {"image": (), "caption": ()}).rows
        assert rows and all(row["caption"] == spelling_for(row["image"]) for row in rows)
    assert Path("book.html").read_text("utf-8").count("data:audio/mpeg") == 24  # Ana's alone
    assert len(list(Path("our-model-offline/recordings").glob("*.flac"))) == 24
    assert Path("our-model", WITHDRAWN_FILE).exists() and not Path("my-model", WITHDRAWN_FILE).exists()
    for model in "my-model", "my-writer", "our-model":
        assert_holds_none(model, [*NAMES, PLACE])
    shutil.rmtree("our-model-offline")


def test_a_lig_aikuma_speaker_stays_out_of_the_model(cli, laptop):
    session, links = Path("Benedito Okemba/recordings/240101-101010_mdw_ab12_elicit"), []
    metadata = f'{{"speaker_name": "Benedito Okemba", "region": "{PLACE}", "location": {{"latitude": -1.15125}}}}'
    for number, picture in enumerate(sorted(Path("pictures").iterdir())):
        record(session / f"s_{number}.wav", "masi_usa")
        make_file(session / f"s_{number}-metadata.json", metadata)
        links.append(f"/sdcard/{picture.name} ; /sdcard/s_{number}.wav")
    make_file(session / "s_linker.txt", "\n".join(links))
    Path("pictures").rename("Benedito Okemba/pictures")
    assert cli("train", "Benedito Okemba", "--out", "model").code == 0
    assert_holds_none("model", ["Benedito", "Okemba", PLACE, "1.15125"])
