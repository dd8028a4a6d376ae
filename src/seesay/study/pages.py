"""The pages that raters see, and what they say."""

import json
from pathlib import Path

from seesay.errors import first_few, warn
from seesay.reports.kit.wording import Wording
from seesay.reports.page import templates
from seesay.study.database import Study
from seesay.study.settings import StudySettings, make_settings


def render(template: str, study: Study, wording: Wording, **values: object) -> str:
    shared = {"settings": study.settings, "wording": wording, "say": wording.say}
    shared |= {"examples": study.examples, "spoken": study.spoken_instructions}
    page = templates("seesay.study", "seesay.reports.kit").get_template(template)
    return page.render(shared | values)


def study_wording(study: Study, file: Path | None = None, prompts: Path | None = None) -> Wording:
    """The study's own texts, changed by the user's `file` and recorded `prompts`."""
    settings = study.settings
    wording = Wording(_texts(settings), settings.language, settings.direction).changed(
        file,
        prompts,
    )
    wording.texts["instructions"] = wording.say("instructions", count=_longest_list(study))
    return wording


def voiced(study: Study, wording: Wording) -> Wording:
    """Raters who listen to the captions hear the questions and all else too."""
    if not study.settings.listen:
        return wording
    english = Wording(_texts(make_settings()))
    instructions = english.say("instructions", count=_longest_list(study))
    wording = wording.voiced(english.texts | {"instructions": instructions})
    keys = [f"question_{question.name}" for question in study.settings.questions]
    if silent := [f"{key}.wav" for key in keys if key not in wording.heard]:
        warn(
            f"Raters cannot hear every question, for want of a voice or a text in '{wording.language}'. "
            f"Record {first_few(silent)}, and give their folder to --prompts.",
        )
    return wording


def wording_toml(study: Study) -> str:
    """A file for --wording, whose keys also name the recordings for --prompts."""
    settings = study.settings
    texts = (f"{key} = {json.dumps(text, ensure_ascii=False)}" for key, text in _texts(settings).items())
    head = [
        f'language = "{settings.language}"',
        f'direction = "{settings.direction}"',
        "",
        "[wording]",
    ]
    return "\n".join([*head, *texts])


def _texts(settings: StudySettings) -> dict[str, str]:
    texts = dict(settings.wording)
    for question in settings.questions:
        texts[f"question_{question.name}"] = question.text
        texts |= {f"label_{question.name}_{point}": label for point, label in enumerate(question.labels, 1)}
    return texts


def _longest_list(study: Study) -> int:
    return max(len(items) for items in study.lists.values())
