"""The recording page takes a take in Firefox and in WebKitGTK, from their simulated microphones."""

import pytest
from support.field import open_recorder, serving
from support.other_browsers import firefox, soon, webkit

from seesay.fieldwork.store import TAKES
from seesay.files.audio import read_audio
from seesay.web import record_app

SECONDS = 3
# Playwright cannot drive Debian's builds, so the page presses its own buttons.
SPEAKER = f"""
for (const action of ["start", "yes", "yes", "yes", "go_on", "record", "stop", "keep"]) {{
  const button = () => document.querySelector(`[data-do=${{action}}]:enabled:not([hidden])`);
  while (!button()) await pause(50);
  if (action === "stop") await pause({1000 * SECONDS});
  button().click();
}}"""


@pytest.mark.parametrize("browser", [firefox, webkit])
def test_a_take_arrives(browser, tmp_path, monkeypatch):
    render = record_app.render

    def with_speaker(name, wording, **values):
        return render(name, wording, **values) + (SPEAKER if name == "record.js" else "")

    monkeypatch.setattr(record_app, "render", with_speaker)
    recorder = open_recorder(tmp_path)
    (tmp_path / "home").mkdir()
    with serving(recorder) as (link, _), browser(link, tmp_path / "home"):
        (row,) = soon(lambda: recorder.store.rows(TAKES))
    take = read_audio(recorder.store.folder / row["audio"])
    assert take.seconds > SECONDS - 0.5 and not take.silent and row["note"] != "interrupted"
