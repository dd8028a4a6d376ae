"""Parses written out in one line, and features for tiny networks."""

import importlib.util

import pytest

from seesay.language.parses import Token

needs_parser = pytest.mark.skipif(
    importlib.util.find_spec("en_core_web_sm") is None, reason="run: python -m spacy download en_core_web_sm"
)


def parse(tokens):
    """From "a/DET/2/det dog/NOUN/0/root": form, tag, head from 1, relation. A "+" in front means no space before."""
    items = tokens.split()
    found = []
    for index, item in enumerate(items):
        form, tag, head, relation, *genitive = item.removeprefix("+").split("/")
        spaced = index + 1 == len(items) or not items[index + 1].startswith("+")
        found.append(Token(form, tag, int(head) - 1 if int(head) else index, relation, spaced, bool(genitive)))
    return tuple(found)


def plain_statistics(size, cells=0):
    import torch

    from seesay.training.networks.base import FeatureStatistics

    return FeatureStatistics(torch.zeros(size), torch.ones(size), torch.zeros(size), torch.ones(size), cells)


def batch_of(pooled, targets, grid=None):
    import torch

    from seesay.training.networks.base import Batch

    return Batch(pooled, pooled[:, :0, None] if grid is None else grid, torch.ones(len(pooled), dtype=bool), targets)
