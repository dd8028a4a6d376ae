from support.corpora import make_file, make_picture
from support.papers import needs_parser


@needs_parser
def test_one_line_for_each_line_and_saved_parses_serve_again(cli, tmp_path):
    lines, saved = "dog.jpg#0\tA man rides a red bike.\n\nTwo dogs run\n", tmp_path / "parses.conllu"
    expected = "dog.jpg#0\t[a man] rides [a red bike]\n\n[two dogs] run\n"
    assert cli("chunk", "--save-parses", saved, stdin=lines).out == expected
    assert cli("chunk", "--parses", saved).out == "[a man] rides [a red bike]\n[two dogs] run\n"
    assert cli("chunk", "two dogs run", "--parses", saved).out == "[two dogs] run\n"


def test_no_parser_gives_the_command_that_installs_it(cli):
    result = cli("chunk", "a dog", "--parser", "xx_absent_sm")
    assert (result.code, result.out) == (1, "")
    assert "python -m spacy download xx_absent_sm" in result.err


def test_text_and_a_corpus_together_are_wrong_usage(cli, tmp_path):
    assert cli("chunk", "a dog", "--corpus", tmp_path).code == 2


def test_a_corpus_without_text_is_an_error(cli, tmp_path):
    make_picture(tmp_path / "a.png")
    make_file(tmp_path / "a.ipa", "d ɔ ɡ")
    result = cli("chunk", "--corpus", tmp_path)
    assert result.code == 1 and "has no written captions" in result.err
