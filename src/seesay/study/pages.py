"""The pages that raters see, on our server and on Mechanical Turk."""

from seesay.reports.page import templates
from seesay.study.database import Study


def render(template: str, study: Study, media: str = "media/", **values: object) -> str:
    """`media` is the address of the study's pictures and sounds."""
    count = max(len(items) for items in study.lists.values())
    shared = {"settings": study.settings, "say": study.settings.say, "media": media, "count": count}
    shared |= {"examples": study.examples, "spoken": study.spoken_instructions}
    return templates("seesay.study").get_template(template).render(shared | values)
