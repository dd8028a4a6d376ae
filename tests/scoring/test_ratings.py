from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seesay.errors import SeesayError, UsageError
from seesay.files.roles import mapped
from seesay.scoring.ratings import read_ratings


def read(tmp_path, text, **options):
    (tmp_path / "ratings.csv").write_text(text, encoding="utf-8")
    found = read_ratings(tmp_path / "ratings.csv", **options)
    return found.layout, [(one.picture, one.caption.text or one.caption.key, one.ratings) for one in found.rated]


@pytest.mark.parametrize(
    "text",
    [
        "image,caption,rater,rating\na.jpg,a dog,x,1\na.jpg,a dog,y,2.5\nb.jpg,a cat,x,4\nb.jpg,a cat,y,NA\n",
        "My study\n\nPicture;Text;Rating 1;Rating 2\r\na.jpg;a dog;1;2,5\r\n\r\nb.jpg;a cat;4;\r\n",
        '{"id": "a.jpg", "caption": "a dog", "ratings": [1, 2.5]}\n{"id": "b.jpg", "caption": "a cat", "ratings": 4}',
    ],
)
def test_long_and_wide_tables(tmp_path, text):
    assert read(tmp_path, text) == ("table", [("a.jpg", "a dog", [1, 2.5]), ("b.jpg", "a cat", [4])])


def test_flickr8k_s_two_files(tmp_path):
    assert read(tmp_path, "a.jpg\tb.jpg#2\t1\t3\t1\n") == ("flickr8k-expert", [("a.jpg", "b.jpg#2", [1, 3, 1])])
    assert read(tmp_path, "a.jpg;b.jpg#2;0,25;1;3\n") == ("flickr8k-crowd", [("a.jpg", "b.jpg#2", [0.25])])
    with pytest.raises(SeesayError, match="line 2: expected a picture"):
        read(tmp_path, "a.jpg\tb.jpg#2\t1\t3\t1\na.jpg\tb.jpg#3\t1\n")


def test_questions_are_never_mixed(tmp_path):
    text = "image,caption,question,stars\na,dog,objects,1\na,dog,actions,3\n"
    with pytest.raises(UsageError, match="objects, actions"):
        read(tmp_path, text, column="stars")
    assert read(tmp_path, text, column="stars", question="actions")[1] == [("a", "dog", [3])]


def test_a_rating_that_is_no_number_names_its_line(tmp_path):
    with pytest.raises(SeesayError, match="line 2: rating is 'good'"):
        read(tmp_path, "image,caption,rating\na,dog,good\n")


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(["image,caption,rating\n", "a.jpg", "b#1", "1", "0", "[", ",", "\t", "\n", '"', " "])))
def test_any_text_gives_ratings_or_a_clear_error(tmp_path_factory, parts):
    with suppress(SeesayError):
        _, rated = read(tmp_path_factory.getbasetemp(), "".join(parts))
        assert rated and all(picture and ratings for picture, _, ratings in rated)


def test_only_one_series_of_columns_holds_the_ratings(tmp_path, caplog):
    text = "image,caption,rater 1,rating 1,rater 2,rating 2\na,dog,17,1,23,3\n"
    assert read(tmp_path, text)[1] == [("a", "dog", [1, 3])]
    assert "left 'rater 1'" in caplog.text
    with mapped({"rating": ["rater 1", "rater 2"]}) as roles:
        assert read(tmp_path, text, roles=roles)[1] == [("a", "dog", [17, 23])]


@pytest.mark.parametrize(
    "columns", ["rating,rating 1,rating 2", "mean,rater 1,rater 2", "score,Expert1,Expert2", "mean,score 1,score 2"]
)
def test_a_mean_is_not_pooled_with_its_ratings(tmp_path, columns):
    assert read(tmp_path, f"image,caption,{columns}\na,dog,2,1,3\n")[1] == [("a", "dog", [1, 3])]


def test_the_prediction_is_what_was_rated(tmp_path):
    assert read(tmp_path, "image,caption,prediction,rating\na,gold,mine,1\n")[1] == [("a", "mine", [1])]


def test_a_question_in_two_cases_is_one(tmp_path):
    text = "image,caption,question,rating\na,dog,Objects,1\na,dog,objects,3\n"
    assert read(tmp_path, text)[1] == read(tmp_path, text, question="objects")[1] == [("a", "dog", [1, 3])]
