from types import SimpleNamespace

import numpy as np
import pytest
import torch

from seesay.errors import SeesayError
from seesay.language.vocabulary import END, SPECIALS, Vocabulary
from seesay.models.consensus import Consensus
from seesay.models.gallery import Gallery, PictureEmbedder
from seesay.models.network import OnnxGraphs
from seesay.search.beam import beam_search
from seesay.search.settings import SearchSettings
from seesay.training.networks.base import Batch, FeatureStatistics, TorchGraphs, teacher_forcing
from seesay.training.networks.export import check_export, export_graphs, round_weights
from seesay.training.networks.transformer import TransformerDecoder
from seesay.vision.features import Features


def build(cells):
    torch.manual_seed(0)
    statistics = FeatureStatistics(torch.randn(80), torch.ones(80), torch.randn(70), torch.ones(70), cells)
    sizes = {"longest": 10, "width": 128, "layers": 2}
    noise = {"dropout": 0.1, "feature_noise": 0.5, "grid_dropout": 0.5, "smoothing": 0.1}
    return TransformerDecoder(90, statistics, **sizes, **noise).eval(), torch.randn(5, 80), torch.randn(5, cells, 70)


@pytest.mark.parametrize("cells", [0, 4])
def test_cached_steps_give_what_the_whole_sentence_gives(cells):
    network, pooled, grid = build(cells)
    sentences = torch.randint(3, 90, (5, 6)).tolist()
    inputs, _ = teacher_forcing(sentences, pooled.device)
    logits, _ = network.logits(
        Batch(pooled, grid, torch.ones(5, dtype=torch.bool), sentences), inputs, torch.arange(5.0)
    )
    carried = network.start(pooled, grid, torch.arange(5.0))
    for position in range(7):
        outputs = network.step(inputs[:, position], **carried)
        torch.testing.assert_close(outputs["log_probs"], logits[:, position].log_softmax(-1), atol=1e-4, rtol=0)
        carried |= {name.removeprefix("next_"): value for name, value in outputs.items()}


def test_a_caption_without_a_picture_sees_no_grid():
    network, pooled, grid = build(4)
    inputs, _ = teacher_forcing([[3, 4]] * 5, pooled.device)
    has_grid = torch.tensor([True, False, False, True, False])
    first, second = (
        network.logits(Batch(pooled, cells, has_grid, []), inputs, torch.ones(5))[0] for cells in (grid, -grid)
    )
    assert ((first - second).abs().amax(dim=(1, 2)) > 1e-5).tolist() == has_grid.tolist()


@pytest.mark.parametrize("cells", [0, 4])
def test_the_export_decodes_as_the_network_does_at_a_byte_a_weight(cells, tmp_path):
    network, pooled, grid = build(cells)
    round_weights(network)
    features = Features(pooled.numpy(), grid.numpy())
    checksums = export_graphs(network, features.take([0, 1]), tmp_path)
    exported = OnnxGraphs(SimpleNamespace(path=tmp_path, info=SimpleNamespace(graphs=checksums, vocabulary=range(90))))
    found = []
    for graphs in (TorchGraphs(network), exported):
        started = graphs.run("start", pooled=features.pooled, grid=features.grid, typicality=np.arange(5, dtype="f"))
        found.append([c for picture in beam_search(graphs, started, SearchSettings(max_length=8)) for c in picture])
    assert [c.ids for c in found[0]] == [c.ids for c in found[1]]
    np.testing.assert_allclose([c.log_prob for c in found[0]], [c.log_prob for c in found[1]], atol=1e-3)
    weights = sum(parameter.numel() for parameter in network.parameters())
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < 1.4 * weights


@pytest.mark.parametrize("samples", [0, 16])
def test_graphs_that_the_models_own_search_finds_different_are_refused(samples, tmp_path):
    network, pooled, grid = build(0)
    network.embedding.weight.data *= 0.1  # so that it ends its sentences
    network.output_bias.data[END] = 3
    features = Features(pooled.numpy(), grid.numpy())
    vocabulary = Vocabulary([*SPECIALS, *map(str, range(90 - len(SPECIALS)))])
    gallery = Gallery(features.pooled, PictureEmbedder({"things": np.eye(80)[:2]}))
    consensus = Consensus(gallery, [[[n, n + 1]] for n in range(3, 8)], vocabulary, False) if samples else None
    search = SearchSettings(max_length=8, samples=samples, typicality=1, consensus=5)
    checksums = export_graphs(network, features.take([0, 1]), tmp_path)
    info = SimpleNamespace(graphs=checksums, vocabulary=vocabulary.entries, search=search)
    check_export(SimpleNamespace(path=tmp_path, info=info), network, features, consensus)
    network.output_bias.data += torch.randn(90)
    with pytest.raises(SeesayError, match="do not decode as the network does"):
        check_export(SimpleNamespace(path=tmp_path, info=info), network, features, consensus)
