"""Scoring replaces its own earlier output, and no file of the user's."""

import pytest

from seesay.errors import SeesayError
from seesay.reports.page import render
from seesay.scoring.outputs import check_outputs

USERS = {
    "budget.csv": "item,price\nrecorder,90\n",
    "captions.tsv": "image\tcaption\na.jpg\ta dog\n",
    "captions.txt": "a.jpg#0\ta dog\n",
    "settings.json": '{"beam": 3}',
    "index.html": "<h1>My page</h1>",
    "damaged.xlsx": "PK",
}
OWN = {
    "scores.csv": "id,caption,bleu1\na,a dog,50\n",
    "said.csv": "image,caption,confidence,speaker_ids\na,a dog,0.5,ab-12\n",
    "said.json": '[{"image_id": 1, "caption": "a dog", "speaker_ids": "ab-12"}]',
    "report.html": render("page.html"),
    "empty.csv": "",
}


@pytest.mark.parametrize("name", USERS)
def test_a_users_file_is_refused(tmp_path, name):
    (tmp_path / name).write_text(USERS[name], "utf-8")
    with pytest.raises(SeesayError, match=f"did not write .*{name}"):
        check_outputs([tmp_path / name], [])


@pytest.mark.parametrize("name", OWN)
def test_an_earlier_output_may_be_replaced_unless_the_run_reads_it(tmp_path, name):
    (tmp_path / name).write_text(OWN[name], "utf-8")
    check_outputs([tmp_path / name], [])
    with pytest.raises(SeesayError, match="also uses"):
        check_outputs([tmp_path / name], [tmp_path / name])
