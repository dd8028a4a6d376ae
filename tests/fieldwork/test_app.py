"""`seesay app`, and its page in three browsers."""

import base64
import hashlib
import io
import re
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from PIL import ExifTags, Image
from support.browser import PHONE, browser, fits_the_screen  # noqa: F401
from support.field import hum
from support.other_browsers import firefox, soon, webkit
from support.site import hosting
from support.village import found_in, heard, village_of

import seesay
from seesay.errors import SeesayError
from seesay.fieldwork.app import build

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.jpg"))
MARKUP = "</script><img src=x onerror=alert(1)>"
WORDS = {"cat": ("mɔ́tɔ̀", "a cat", 220), "other": ("ŋaʼa", MARKUP, 330)}
# A browser that no driver controls is shown a photo by the page's own script, and tells the server what came of it.
VISITOR = """<script>(async () => {
  let faults = "";
  console.warn = (error) => (faults += error);
  describe(new Blob([Uint8Array.from(atob("PHOTO"), (letter) => letter.charCodeAt(0))]));
  await lookingAt;
  location = `ADDRESS?said=${part("answer").textContent.trim()}${faults}`;
})()</script>"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A corpus of two words, its model and its app. No voice knows the wording's language, which saves time."""
    home, rows = tmp_path_factory.mktemp("app"), ["image,caption,translation,audio,credit"]
    (home / "corpus").mkdir()
    for photo in EXAMPLES:
        name = "cat" if photo.stem == "cat" else "other"
        text, translation, pitch = WORDS[name]
        shutil.copy(photo, home / "corpus" / f"{name}.jpg")
        (home / "corpus" / f"{name}.wav").write_bytes(hum(pitch).to_wav_bytes())
        rows.append(f"{name}.jpg,{text},{translation},{name}.wav,Taken by Dee")
    (home / "corpus" / "words.csv").write_text("\n".join(rows), encoding="utf-8")
    (home / "wording.toml").write_text('language = "mdw"\n[wording]\nunsure = "Ndenge"')
    (home / "prompts").mkdir()
    (home / "prompts" / "advice_dark.wav").write_bytes(hum(495).to_wav_bytes())
    seesay.train(home / "corpus", home / "model", recipe="nearest", language="mdw", settings={"start": "none"})
    make(home, "app.html", prompts=home / "prompts", title=MARKUP)
    return home


def make(home, out, **options):
    seesay.app(home / "model", home / out, corpus=home / "corpus", wording=home / "wording.toml", **options)


@pytest.fixture
def without_engine(monkeypatch, tmp_path):
    """For what needs no browser. Returns the options that leave the prompts unspoken."""
    monkeypatch.setattr(build, "_engine", dict)
    monkeypatch.setattr(build, "_encoder", lambda model: {})
    (tmp_path / "wording.toml").write_text('language = "mdw"')
    return {"wording": tmp_path / "wording.toml"}


def opened(context, address):
    page = context.new_page()
    page.set_default_timeout(120_000)
    page.add_init_script("played = []; addEventListener('playing', (e) => played.push(e.target.src), true)")
    page.goto(address)
    page.wait_for_selector("#progress", state="hidden")
    return page


def show(page, photo, sounds=1):
    """The answer's text, and whose hums were played."""
    page.evaluate("played = []")
    page.set_input_files("input[type=file]", {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": photo})
    page.wait_for_selector("figure[aria-busy=false]")
    soon(lambda: page.evaluate("played.length") >= sounds)
    played = [heard(base64.b64decode(address.partition(",")[2])) for address in page.evaluate("played")]
    return page.get_by_role("status").inner_text(), set().union(*played)


def jpeg(picture, **options):
    stream = io.BytesIO()
    picture.save(stream, "JPEG", **options)
    return stream.getvalue()


def turned_cat():
    """12 megapixels, lying on its side, as a phone saves it."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return jpeg(Image.open(EXAMPLES[0].with_stem("cat")).rotate(90, expand=True).resize((3000, 4000)), exif=exif)


def test_the_file_answers_and_is_a_dictionary(home, browser):  # noqa: F811
    with browser.new_context(offline=True, **PHONE) as context:
        asked = []
        context.on("request", lambda request: asked.append(urlsplit(request.url).scheme))
        page = opened(context, (home / "app.html").as_uri())
        said, who = show(page, turned_cat())
        assert (said.split("\n")[:2], who) == (["mɔ́tɔ̀", "a cat"], {"Ana"})
        assert page.evaluate("[photo.width, photo.height]") == [1000, 750]  # upright, and halved twice
        assert MARKUP in page.inner_text("#others") and page.title() == MARKUP and fits_the_screen(page)

        said, who = show(page, jpeg(Image.new("RGB", (64, 64))), sounds=3)  # doubt, darkness and its prompt
        assert "The photo is dark" in said and "Cy" in who and not page.locator("#others .entry").count()
        assert show(page, b"no picture", sounds=0)[0] == "" and "not a picture" in page.inner_text("#notice")
        assert "Taken by Dee" in (terms := page.text_content("details")) and "Apache License" in terms

        page.click("#browse")
        for typed, found in {"": 2, "moto": 1, "MƆTƆ": 1, "nga'a": 1, "ngaa": 1, "cat": 1, "zz": 0}.items():
            page.fill("#search", typed)
            assert page.locator("#entries .entry").count() == found, typed
        assert set(asked) <= {"file", "data", "blob"}


def test_too_little_memory_is_said(home, browser):  # noqa: F811
    """The worker may fail to allocate, or the phone may end the page while it is busy."""
    refusal = """const Real = Blob, fault = ";Uint8Array = function () { throw new RangeError() }";
        Blob = function (parts, kind) { return new Real([...parts, fault], kind) }"""
    for fault in (refusal, "sessionStorage.setItem('seesay busy', 'yes')"):
        with browser.new_context(**PHONE) as context:
            context.add_init_script(fault)
            page = opened(context, (home / "app.html").as_uri())
            assert "too little memory" in page.get_by_role("alert").inner_text() and page.is_visible("#again")
            page.click("#browse")
            page.wait_for_selector("#entries .entry")


def test_the_site_outlives_its_server_and_a_broken_update(home, browser, tmp_path):  # noqa: F811
    def start():
        chromium = shutil.which("chromium") or shutil.which("chromium-browser")
        no_names = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        return browser.browser_type.launch_persistent_context(tmp_path, executable_path=chromium, args=no_names)

    def update(page):
        return page.evaluate("""async () => {
            (await navigator.serviceWorker.ready).onupdatefound = ({ target }) => (coming = target.installing);
            await model.keep().catch(() => {});
            return coming.state !== "redundant"}""")

    def publish(title):
        """As `seesay app --title` would, in far less time."""
        page, script = home / "site" / "index.html", home / "site" / "offline.js"
        versions = page.read_bytes(), re.sub(b"<title>.*</title>", b"<title>%s</title>" % title, page.read_bytes())
        page.write_bytes(versions[1])
        script.write_bytes(
            script.read_bytes().replace(*(base64.b64encode(hashlib.sha256(v).digest()) for v in versions))
        )
        return versions[1]

    make(home, "site", title="First")
    with hosting(home / "site") as (address, asked), start() as context:
        page = opened(context, address)
        page.wait_for_selector("#notice[data-state=done]")
        whole = publish(b"Second")
        (home / "site" / "index.html").write_bytes(whole[:-99])
        assert not update(page)
    with start() as context:
        page = opened(context, address)
        assert page.title() == "First" and show(page, turned_cat())[1] == {"Ana"}
        (home / "site" / "index.html").write_bytes(whole)
        with hosting(home / "site", urlsplit(address).port) as (_, later):
            assert update(page)
        soon(lambda: page.evaluate("navigator.serviceWorker.ready.then((site) => !site.waiting)"))
        page.reload()
        assert page.title() == "Second"
    pieces = [path for path in asked + later if "pieces" in path]
    assert len(pieces) == len(set(pieces)) > 30


@pytest.mark.parametrize("other", [firefox, webkit])
def test_other_browsers_answer(home, other, tmp_path):
    (tmp_path / "empty").mkdir()
    with hosting(tmp_path / "empty") as (address, asked):
        visitor = VISITOR.replace("PHOTO", base64.b64encode(turned_cat()).decode()).replace("ADDRESS", address)
        (tmp_path / "app.html").write_bytes((home / "app.html").read_bytes() + visitor.encode())
        with other((tmp_path / "app.html").as_uri(), tmp_path):
            assert unquote(soon(lambda: asked)[0]).startswith("/?said=mɔ́tɔ̀a cat")


def test_a_network_is_refused(cli, tmp_path):
    done = cli("app", "en", "--out", tmp_path / "a.html")
    assert done.code == 2 and "--recipe nearest" in done.err


def test_only_an_earlier_app_is_replaced(village_model, tmp_path, without_engine):
    for out, own in [("a.html", "a.html"), ("a", "a/index.html"), ("b", "b/icon.png"), ("c", "c/pieces/notes.txt")]:
        if out == "c":
            seesay.app(village_model, tmp_path / out, **without_engine)
        (tmp_path / own).parent.mkdir(exist_ok=True)
        (tmp_path / own).write_text("mine")
        with pytest.raises(SeesayError, match="Nothing was replaced"):
            seesay.app(village_model, tmp_path / out, **without_engine)
        (tmp_path / own).unlink()
        for _ in range(2):
            seesay.app(village_model, tmp_path / out, **without_engine)


@pytest.fixture
def village_model(tmp_path):
    return village_of(tmp_path, "Ana").train()


def test_an_app_is_sharing(tmp_path, without_engine, monkeypatch, caplog):
    village, out = village_of(tmp_path, "Ana"), tmp_path / "app.html"
    model = village.train()
    seesay.app(model, out, corpus=village.takes, **without_engine)
    ids = seesay.load(model).folder.ids
    assert "Ana" in found_in(out) and ids and not any(one in out.read_text() for one in ids)

    out.rename(tmp_path / "earlier.html")
    monkeypatch.setattr(build, "_engine", lambda: village.withdraw("Ana") or {})  # while it is being made
    with pytest.raises(SeesayError, match="consent"):
        seesay.app(model, out, **without_engine)
    assert not out.exists()
    assert re.search(r"Make the app \S+app.html again .* Delete it", caplog.text)
