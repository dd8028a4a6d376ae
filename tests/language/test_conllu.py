import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support.papers import parse

from seesay.errors import SeesayError
from seesay.language.parses import format_conllu, read_conllu
from seesay.papers.phi_lstm.chunks import chunk, show_chunks

FRENCH = """# sent_id = 1
# text = Le bord du lac
1\tLe\tle\tDET\t_\t_\t2\tdet\t_\t_
2\tbord\tbord\tNOUN\t_\t_\t0\troot\t_\t_
3-4\tdu\t_\t_\t_\t_\t_\t_\t_\t_
3\tde\tde\tADP\t_\t_\t5\tcase\t_\t_
4\tle\tle\tDET\t_\t_\t5\tdet\t_\t_
4.1\tx\tx\tX\t_\t_\t_\t_\t2:dep\t_
5\tlac\tlac\tNOUN\t_\t_\t2\tnmod\t_\t_
"""


def read(folder, text):
    (folder / "a.conllu").write_bytes(text.encode())
    return read_conllu(folder / "a.conllu")


@pytest.mark.parametrize("text", [FRENCH, "\ufeff" + FRENCH.replace("\n", "\r\n"), FRENCH.replace("\t", "  ")])
def test_a_contraction_keeps_its_written_form(tmp_path, text):
    (sentence,) = read(tmp_path, text)
    assert show_chunks(chunk(sentence)) == "[le bord du lac]"


def test_what_is_written_reads_back(tmp_path):
    parses = [parse("girl/NOUN/3/poss +'s/PART/1/case #/NOUN/0/root"), parse("Hut/NOUN/0/root Ottos/PROPN/1/nmod/gen")]
    assert read(tmp_path, format_conllu(parses)) == parses


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# only a comment\n", "holds no sentence"),
        ("a dog runs\n", "line 1: CoNLL-U has 10"),
        (FRENCH + FRENCH, "line 12: expected word number 6"),
        (FRENCH.replace("2\tnmod", "_\t_"), "line 9: the head '_'"),
        (FRENCH.replace("2\tnmod", "6\tnmod"), "line 9: the head '6'"),
    ],
)
def test_a_bad_file_is_refused_by_line(tmp_path, text, message):
    with pytest.raises(SeesayError, match=message):
        read(tmp_path, text)


CELL = st.sampled_from(["_", "", "0", "1", "2", "3", "1-2", "2-9", "1.1", "of", "nmod", "case", "conj", "amod", "²"])
ROOT = ["of", "_", "_", "_", "_", "0", "root", "_", "_"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.lists(CELL, min_size=9, max_size=9), max_size=4), st.lists(CELL, max_size=1))
@example([ROOT], [])
def test_any_file_gives_chunks_or_a_clear_error(tmp_path_factory, rows, stray_number):
    numbers = [*stray_number, *map(str, range(1, 5))]
    text = "".join("\t".join([number, *row]) + "\n" for number, row in zip(numbers, rows, strict=False))
    try:
        sentences = read(tmp_path_factory.getbasetemp(), text)
    except SeesayError as error:
        assert "a.conllu" in str(error) and rows != [ROOT]
    else:
        assert sentences or rows != [ROOT]
        assert all(all(unit) and unit for sentence in sentences for unit in chunk(sentence))
