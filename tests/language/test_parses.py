import pytest
from support.papers import needs_parser, parse

from seesay.errors import SeesayError
from seesay.language import parses
from seesay.language.parses import format_conllu
from seesay.papers.phi_lstm.chunks import chunk_all, show_chunks

DOG, CATS = parse("A/DET/2/det dog/NOUN/0/root ./PUNCT/2/punct"), parse("Two/NUM/2/nummod cats/NOUN/0/root")


@pytest.fixture
def spacy_calls(tmp_path, monkeypatch):
    calls = []
    monkeypatch.setenv("SEESAY_CACHE", str(tmp_path))
    monkeypatch.setattr(parses, "_run_spacy", lambda texts, parser: calls.append(texts) or [DOG] * len(texts))
    return calls


@needs_parser
def test_a_text_is_parsed_once(spacy_calls):
    assert parses.parse_all(["A dog.", "A  dog."]) == [DOG, DOG]
    assert parses.parse_all(["A cat.", "A dog."]) == [DOG, DOG]
    assert spacy_calls == [["A dog."], ["A cat."]]


@needs_parser
def test_a_damaged_cache_only_costs_time(spacy_calls, tmp_path, caplog):
    parses.parse_all(["A dog."])
    next(tmp_path.glob("parses/*")).write_bytes(b"damaged" * 100)
    assert parses.parse_all(["A dog."]) == [DOG]
    assert "delete it" in caplog.text


@needs_parser
def test_a_book_on_one_line_is_refused(spacy_calls):
    with pytest.raises(SeesayError, match="one caption a line"):
        parses.parse_all(["dog " * 5000])


def test_captions_find_their_parses_in_any_order_and_across_sentences(tmp_path):
    file = tmp_path / "parses.conllu"
    file.write_text(format_conllu([DOG, CATS]))
    chunked = chunk_all(["two cats!", "a dog", "A dog. Two cats"], file)
    assert list(map(show_chunks, chunked)) == ["[two cats]", "[a dog]", "[a dog] [two cats]"]
    with pytest.raises(SeesayError, match='no parse of 1 of the 2 captions, such as "a bird"'):
        chunk_all(["a dog", "a bird"], file)
