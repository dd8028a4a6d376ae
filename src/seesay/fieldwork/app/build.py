"""`seesay app`: gathering what an app holds, and writing it as one file or as a site."""

import base64
import hashlib
import io
import json
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw

from seesay.captioner import Captioner
from seesay.consent import ids_of, note_made, require
from seesay.corpus.read import read_corpus
from seesay.errors import SeesayError, UsageError, counted, note, warn
from seesay.fieldwork.app.entries import talking_dictionary
from seesay.fieldwork.app.graphs import ADVICE, KINDS, answering_graph, preparing_graph
from seesay.fieldwork.book import sound_uri
from seesay.files.atomic import atomic_folder, atomic_path
from seesay.files.audio import Audio
from seesay.files.npm import fetch_package
from seesay.files.overwriting import marked_with, refuse_foreign, refuse_foreign_in
from seesay.files.progress import track
from seesay.files.roles import RoleMap, mapped
from seesay.files.text import read_text
from seesay.language.identify import is_english
from seesay.models.folder import ModelFolder
from seesay.models.info import CARD_FILE
from seesay.models.nearest import Ranker, load_descriptions
from seesay.reports.kit.wording import Wording, default_wording
from seesay.reports.page import templates
from seesay.speech.effects import advice_sound, after_doubt, joined
from seesay.vision.encoder import DECODED_SIDE
from seesay.vision.settings import ENCODER_FILE
from seesay.vision.siglip import tower_graph

_ENGINE, _ENGINE_VERSION = "onnxruntime-web", "1.30.0"
_ENGINE_INTEGRITY = "sha512-q0y+JrrtukXSzsBWEMccVfqX25LRmosXHF+CaRJmg8pZClzcV7svNc4rKY3jL02Vb7QmRMDs1SigqR4CXAfKYQ=="
_ENGINE_FILES = {"engine.mjs": "dist/ort.wasm.bundle.min.mjs", "engine.wasm": "dist/ort-wasm-simd-threaded.wasm"}

_PACKAGE = "seesay.fieldwork.app"
_MARK = '<meta name="generator" content="seesay app">'
_SITE = ("index.html", "offline.js", "manifest.json", "icon.png", "pieces")
_PIECE_BYTES = 3_000_000  # a phone holds only a few pieces twice, and a broken download loses only one
_LARGE_APP = 200e6  # bytes
_ACCENT = "#0b6268"
_SPOKEN = re.compile(r"instructions|unsure|advice_.*|unknown_kind|not_picture|no_memory|old_browser|broken")


@dataclass(frozen=True)
class Piece:
    """A stretch of one of the files that the page runs, in gzip."""

    file: str
    start: int
    content: bytes

    @property
    def address(self) -> str:
        return f"pieces/{hashlib.sha256(self.content).hexdigest()[:24]}.bin"


def app(
    model: str | Path,
    out: str | Path,
    *,
    corpus: str | Path | Sequence[str | Path] = (),
    title: str | None = None,
    wording: str | Path | None = None,
    prompts: str | Path | None = None,
    map: RoleMap = None,
) -> None:
    """Write the app of a model: one file if `out` ends in .html, and else a folder for a web server."""
    captioner, out = Captioner(model), Path(out)
    folder, is_site = captioner.folder, out.suffix.lower() not in (".html", ".htm")
    if folder.info.answerer != "nearest":
        raise UsageError(
            f"An app plays stored descriptions, and {model} is a network. "
            "Train a model that stores them: seesay train CORPUS --out MODEL --recipe nearest"
        )
    folder.require("share")
    _check_target(out, is_site)
    english = default_wording(_PACKAGE, "app.toml")
    words = english.changed(Path(wording) if wording else None, Path(prompts) if prompts else None)
    if title:
        words = replace(words, texts=words.texts | {"title": title})
    with mapped(map) as roles:
        paths = [corpus] if isinstance(corpus, str | Path) else corpus
        corpora = [read_corpus(Path(path), roles=roles).allowing("share") for path in paths]
    ids = folder.ids.union(*(ids_of(one.captions) for one in corpora))

    stored = load_descriptions(folder.path)
    files = _engine() | _encoder(folder)
    dictionary = talking_dictionary(captioner, stored, corpora)
    ranker = Ranker.load(folder.path, stored, folder.info.encoder.backbone.pooled_width)
    files["prepare.onnx"] = preparing_graph()
    files["answer.onnx"] = answering_graph(ranker, folder.info.sure_from, captioner.kinds)
    pieces = _pieces(files)
    words = words.voiced(english.texts, pack=folder.path)
    # As on the page of `serve`, a synthetic English prompt is no help to the listeners of another language.
    is_foreign = is_english(words.language) and not is_english(folder.info.language)
    data = asdict(dictionary) | {
        "kinds": KINDS,
        "advice": ADVICE,
        "signals": _signals(),
        "ownPrompts": sorted(words.recordings if is_foreign else words.heard),
        "side": DECODED_SIDE,
        "sizes": {name: len(content) for name, content in files.items()},
        "pieces": [{"file": one.file, "start": one.start, "address": one.address} for one in pieces],
        "isSite": is_site,
    }
    card = read_text(folder.path / CARD_FILE) if (folder.path / CARD_FILE).is_file() else ""
    values = {"wording": words, "prompts": _prompts(words), "data": data, "card": card, "mark": _MARK}
    values |= {"language": folder.info.language, "engine": f"{_ENGINE} {_ENGINE_VERSION}"}

    def ask_again() -> None:
        captioner.require(speech=True)
        require(ids, "share", f"Nothing was written, since {out}", "train the model again with --shareable.")

    size = (_write_site if is_site else _write_file)(out, values, pieces, ask_again)
    note_made("app", out, ids)
    how = "Put that folder at an HTTPS address" if is_site else "Copy that file to an Android phone or a laptop"
    note(f"Wrote an app of {counted(len(stored), 'description')} to {out} ({size / 1e6:.0f} MB). {how}, and open it.")
    if not corpora:
        note("Its entries have no pictures or translations. For those, add --corpus CORPUS.")
    if size > _LARGE_APP:
        warn("A phone may not open so large an app. Train a model on fewer pictures, with --set pictures=N.")


def _check_target(out: Path, is_site: bool) -> None:
    advice = "Choose another --out."
    page = out / "index.html" if is_site else out
    refuse_foreign([page], marked_with(_MARK), advice)
    if is_site:
        refuse_foreign_in(out, _SITE if page.is_file() else (), advice)
        refuse_foreign(out.glob("pieces/[!.]*"), lambda file: bool(re.fullmatch(r"\w{24}\.bin", file.name)), advice)


def _engine() -> dict[str, bytes]:
    folder = fetch_package(_ENGINE, _ENGINE_VERSION, _ENGINE_INTEGRITY, list(_ENGINE_FILES.values()))
    return {name: (folder / Path(file).name).read_bytes() for name, file in _ENGINE_FILES.items()}


def _encoder(model: ModelFolder) -> dict[str, bytes]:
    """Always in int8: float32 is too large for a phone."""
    if model.info.encoder.precision == "int8" and (model.path / ENCODER_FILE).is_file():  # a pack
        return {"encoder.onnx": (model.path / ENCODER_FILE).read_bytes()}
    graph = tower_graph("vision", model.info.encoder.at("int8"))
    return {"encoder.onnx": graph.read_bytes(), "graph.bin": graph.with_suffix(".bin").read_bytes()}


def _pieces(files: dict[str, bytes]) -> list[Piece]:
    def packed(name: str, start: int) -> bytes:
        strategy = zlib.Z_DEFAULT_STRATEGY if name in _ENGINE_FILES else zlib.Z_RLE  # weights do not repeat
        packer = zlib.compressobj(1, wbits=31, strategy=strategy)
        return packer.compress(files[name][start : start + _PIECE_BYTES]) + packer.flush()

    places = [(name, start) for name, content in files.items() for start in range(0, len(content), _PIECE_BYTES)]
    return [Piece(name, start, packed(name, start)) for name, start in track(places, "Packing the model")]


def _signals() -> dict[str, str | None]:
    """The sounds of doubt and advice, as `describe` makes them."""
    sounds = {"unsure": after_doubt(joined([]))} | {f"advice_{name}": advice_sound(name) for name in ADVICE if name}
    return {key: sound_uri(sound, peak=0.3) for key, sound in sounds.items()}


def _prompts(wording: Wording) -> dict[str, str | None]:
    import soundfile

    wavs = dict(wording.recordings)
    try:
        for key in sorted(filter(_SPOKEN.fullmatch, wording.heard)):
            wavs[key] = wording.prompt(key) or b""
    except SeesayError as error:
        warn(f"The app's prompts cannot be spoken. {error} Or record them, and give --prompts.")
    return {key: sound_uri(Audio(*soundfile.read(io.BytesIO(wav), dtype="float32"))) for key, wav in wavs.items()}


def _rendered(template: str, **values: Any) -> Iterator[bytes]:
    parts = templates(_PACKAGE, "seesay.reports.kit").get_template(template).generate(values)
    return (part.encode("utf-8", "backslashreplace") for part in parts)


def _write_file(out: Path, values: dict[str, Any], pieces: list[Piece], ask_again: Callable[[], None]) -> int:
    inline = (base64.b64encode(piece.content).decode() for piece in pieces)
    with atomic_path(out) as draft:
        with draft.open("wb") as stream:
            stream.writelines(_rendered("app.html", inline=inline, **values))
        ask_again()
    return out.stat().st_size


def _write_site(out: Path, values: dict[str, Any], pieces: list[Piece], ask_again: Callable[[], None]) -> int:
    manifest = {
        "name": values["wording"].say("title"),
        "start_url": "./",
        "display": "standalone",
        "theme_color": _ACCENT,
        "icons": [{"src": "icon.png", "sizes": "512x512", "type": "image/png", "purpose": "any maskable"}],
    }
    files = {piece.address: piece.content for piece in pieces} | {
        "index.html": b"".join(_rendered("app.html", inline=(), **values)),
        "manifest.json": json.dumps(manifest).encode(),
        "icon.png": _icon(),
    }
    checksums = {name: base64.b64encode(hashlib.sha256(content).digest()).decode() for name, content in files.items()}
    files["offline.js"] = b"".join(_rendered("offline.js", checksums=checksums))
    with atomic_folder(out.resolve()) as draft:
        (draft / "pieces").mkdir()
        for name, content in files.items():
            (draft / name).write_bytes(content)
        ask_again()
    return sum(map(len, files.values()))


def _icon() -> bytes:
    """A camera, for the home screen."""
    icon, stream = Image.new("RGB", (1024, 1024), _ACCENT), io.BytesIO()
    draw = ImageDraw.Draw(icon)
    draw.rounded_rectangle((232, 360, 792, 730), 56, "white")
    draw.rounded_rectangle((402, 290, 622, 420), 40, "white")
    draw.ellipse((392, 420, 632, 660), "white", _ACCENT, 44)
    icon.reduce(2).save(stream, "PNG")
    return stream.getvalue()
