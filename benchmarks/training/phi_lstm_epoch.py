"""How long an epoch of phi-LSTM takes beside one of NIC.

Usage: python -m benchmarks.training.phi_lstm_epoch $SEESAY_DATA/flickr8k [--batches 300]

Both recipes train at their default sizes on the same batches of real captions, in turns, so that other load on the
machine slows both alike. The pictures' vectors are random, which changes no cost.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch

from seesay.corpus.read import read_corpus
from seesay.papers.nic.recipe import NicRecipe, NicSettings
from seesay.papers.phi_lstm.recipe import PhiLstmRecipe, PhiLstmSettings
from seesay.training.networks.base import Batch, FeatureStatistics
from seesay.training.networks.plan import Examples

FEATURES = 2048  # ResNet-50's


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--batches", type=int, default=300, help="300 is an epoch of Flickr8k")
    arguments = parser.parse_args()

    corpus = read_corpus(arguments.corpus)
    captions = [caption for picture in corpus.split("train") for caption in picture.captions]
    statistics = FeatureStatistics(torch.zeros(FEATURES), torch.ones(FEATURES), torch.zeros(0), torch.ones(0), 0)
    runs = []
    for recipe in (NicRecipe(NicSettings(), [corpus]), PhiLstmRecipe(PhiLstmSettings(), [corpus])):
        plan = recipe.plan(Examples(captions, recipe.tokenize(captions), list(range(len(captions)))))
        network = recipe.build_network(plan, statistics)
        runs.append((plan.targets, network, recipe.build_optimizer(plan, network)))

    random, seconds = np.random.default_rng(0), np.zeros((1 + arguments.batches, 2))
    for step in range(len(seconds)):
        rows, pooled = random.choice(len(captions), 100), torch.randn(100, FEATURES)
        for column, (targets, network, optimizer) in enumerate(runs):
            start = time.process_time()
            loss = network(Batch(pooled, pooled[:, :0, None], torch.ones(100, dtype=bool), [targets[n] for n in rows]))
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 5)
            optimizer.step()
            seconds[step, column] = time.process_time() - start
    nic, phi = seconds[1:].sum(axis=0)  # the first step warms up
    print(f"{arguments.batches} batches on {torch.get_num_threads()} thread(s), in CPU seconds:")
    print(f"nic {nic:.1f}, phi-lstm {phi:.1f}, ratio {phi / nic:.2f}")


if __name__ == "__main__":
    main()
