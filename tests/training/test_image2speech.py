import pytest
import torch
from support.papers import plain_statistics

from seesay.corpus.corpus import Caption, Corpus, Picture
from seesay.language.vocabulary import SPECIALS, Vocabulary
from seesay.papers.image2speech.recipe import Image2SpeechRecipe, Image2SpeechSettings
from seesay.training.networks.plan import Plan

VOCABULARY = Vocabulary([*SPECIALS, "D", "AO", "G"])


def network(cells, **settings):
    torch.manual_seed(0)
    corpus = Corpus("one", "table", (Picture("dog", "dog.jpg", "train", (Caption(phones="D AO G"),)),))
    recipe = Image2SpeechRecipe(Image2SpeechSettings(**settings), [corpus])
    return recipe.build_network(Plan(recipe.settings, VOCABULARY, [], None), plain_statistics(8, cells)).eval()


@pytest.mark.parametrize(("settings", "states", "query"), [({}, 49, 512), ({"encoder_layers": 1}, 196, 128)])
def test_the_papers_sizes(settings, states, query):
    net = network(196, **settings)
    assert net.start(None, torch.randn(2, 196, 8))["memory_states"].shape == (2, states, 128)
    assert net.attention.u.weight.shape == (128, query)
    assert [(layer.input_size, layer.hidden_size) for layer in net.decoder] == [(256, 512), (512, 512), (512, 512)]
    assert net.hidden_layer.weight.shape == (1024, 512 + 128)


def test_an_odd_length_is_padded_with_its_last_vector():
    net, grid = network(9), torch.randn(1, 9, 8)
    whole = network(12)
    whole.load_state_dict(net.state_dict())
    torch.testing.assert_close(net.encoder(grid), whole.encoder(grid[:, [*range(9), 8, 8, 8]]))


@torch.no_grad()
def test_the_step_graph_agrees_with_training_and_attends_to_the_cells():
    net, grid, inputs = network(9, decoder_size=16, output_size=8), torch.randn(2, 9, 8), torch.randint(6, (2, 4))
    expected, carried = net.logits(grid, inputs).log_softmax(dim=2), net.start(None, grid)
    for step in range(4):
        outputs = net.step(inputs[:, step], **carried)
        carried |= {name.removeprefix("next_"): value for name, value in outputs.items() if name.startswith("next_")}
        torch.testing.assert_close(outputs["log_probs"], expected[:, step])
        assert outputs["attention"].shape == (2, 9)
        torch.testing.assert_close(outputs["attention"].sum(dim=1), torch.ones(2))
