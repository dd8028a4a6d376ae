"""Teach an earlier `en` to build its sentences around names, and a wider world.

    python -m tools.english.train EARLIER NEW

EARLIER is the model folder whose weights it goes on from. If it is stopped, the same command goes on.
"""

import argparse
import copy
import json
import os
import random
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator
from safetensors.numpy import save_file
from torch import Tensor, nn

from seesay.corpus.read import read_corpus
from seesay.files.atomic import write_text
from seesay.files.tables import write_table
from seesay.language.vocabulary import UNKNOWN, Vocabulary
from seesay.models.english import SIZES, english_weights
from seesay.models.folder import ModelFolder, open_model, write_info
from seesay.models.info import FORMAT
from seesay.models.named import CONFIDENCE_FILE, NAMES_FILE, SENSES_FILE, SIGNS, hint
from seesay.search.guards import learn_guards
from seesay.search.names import SLOTS
from seesay.training.networks.base import Batch, FeatureStatistics
from seesay.training.networks.batches import Batches
from seesay.training.networks.english_start import PIECE_ROWS
from seesay.training.networks.export import export_graphs, round_weights
from seesay.training.networks.loop import CURVE_COLUMNS, Checkpoints, Trainer
from seesay.training.networks.plan import Plan
from seesay.training.networks.pseudo_features import PseudoFeatures, regress
from seesay.training.networks.transformer import Target, TransformerDecoder
from seesay.training.recipes.decoder import typicalities
from seesay.training.recipes.words import WordsRecipe, WordsSettings
from seesay.vision.cache import cached_features
from seesay.vision.naming import main_thing
from seesay.vision.things import known_things
from tools.english.mentions import Mentions, word_senses
from tools.english.reading import LONGEST, PAIRED, Group, group_vectors, read_everything, text_vectors

SETTINGS = WordsSettings(**SIZES, epochs=2, batch=192, rate=1.5e-3, kept_rate=5e-4, average=0.3, language="en")
BACK = 0.45  # the share of the first weights in the final ones
SEARCH = {"typicality": 1.5, "steer": 0.7, "check": 0.2, "length_penalty": 1.1}  # both were chosen on dev
LEAST_CHANCE = 0.1  # of a name. The network also meets doubtful ones, and learns to pass over them
HIDDEN_NAMES = 0.15  # of the captions that have the name, so that the network learns the word as well
IDLE_NAMES = 0.5  # of those that lack it: these are told it all the same
AS_DRAWN = 0.03  # of all captions, which are worded as for a drawing
SHORT_DRAWINGS = 0.85  # of the captions of drawings, which lose their setting
DRAWN_SHARE = 0.15  # of the groups without a picture, which also stand in for a drawing

_MEDIA = ("a cartoon drawing of", "a clip art illustration of", "a pencil sketch of", "an oil painting of")
_FRAMING = re.compile(
    r"^.*?\b(photo|photograph|picture|image|painting|drawing|view|close up) of |\b(there |that )?(is|are) "
)
_SETTING = re.compile(r" (in|on|at|with|near|next|by|under|while|and|that|against|inside|outside|behind|over) .*")


@dataclass(frozen=True, slots=True)
class Told(Target):
    thing: int | None = None
    chance: float = 0.0
    drawn: bool = False


class ToldDecoder(TransformerDecoder):
    """It adds a hint to the gist, as the search does later. So its graphs are those of any other decoder."""

    def __init__(self, vocabulary_size: int, settings: WordsSettings) -> None:
        sizes = settings.model_dump(
            include={"width", "layers", "dropout", "feature_noise", "grid_dropout", "smoothing"}
        )
        statistics = FeatureStatistics(*torch.ones(4, known_things().width), settings.grid**2)
        super().__init__(vocabulary_size, statistics, longest=LONGEST + 2, **sizes)
        self.to_gist = nn.Parameter(torch.zeros(len(hint(None, 0, False)), settings.width))

    def forward(self, batch: Batch) -> Tensor:
        hints = torch.from_numpy(np.stack([hint(one.thing, one.chance, one.drawn) for one in batch.targets]))
        self._told = hints.to(batch.pooled.device) @ self.to_gist
        return super().forward(batch)

    def _gist(self, memory: Tensor, typicality: Tensor) -> Tensor:
        return super()._gist(memory, typicality) + (self._told if self.training else 0)

    def start_from(self, earlier: ModelFolder, vocabulary: Vocabulary, senses: np.ndarray) -> None:
        """A new word starts as the mean of the rarest known ones, and a slot as that of the words for things."""
        weights = {name: torch.tensor(array) for name, array in english_weights(earlier).items()}
        known = Vocabulary(earlier.info.vocabulary).ids
        nouns = [known[word] for word, sense in zip(vocabulary.entries[:1000], senses, strict=False) if sense >= 0]
        rows = [known.get(word, -1 if word in SLOTS else -2) for word in vocabulary.entries]
        for name in PIECE_ROWS:
            table = weights[name]
            weights[name] = torch.cat([table, table[-1000:].mean(0)[None], table[nouns].mean(0)[None]])[rows]
        weights["positions.weight"] = weights["positions.weight"][: LONGEST + 3]
        self.load_state_dict(weights | {"to_gist": self.to_gist})

    @torch.no_grad()
    def move_back(self, first: "ToldDecoder", known: np.ndarray) -> None:
        """Go part of the way back to the first weights, which restores what was forgotten. New words stay."""
        for (name, weights), earlier in zip(self.cpu().named_parameters(), first.parameters(), strict=True):
            rows = torch.from_numpy(known) if name in PIECE_ROWS else slice(None)
            if name != "to_gist":
                weights[rows] = weights[rows].lerp(earlier[rows], BACK)


def imagined(real: list[Group], pooled: np.ndarray, bare: list[Group], drawn: list[int]) -> PseudoFeatures:
    """Pictures for the groups that have none, and then for drawings of those in `drawn`."""
    subjects = ("a dog", "a house", "a woman", "a boat", "an apple", "a chair", "a bird", "a child running")
    ways = text_vectors([f"{way} {subject}" for way in ("a photo of", *_MEDIA) for subject in subjects])
    photo, *media = ways.reshape(1 + len(_MEDIA), len(subjects), -1).mean(axis=1)
    vectors, draws = group_vectors(bare), np.random.default_rng(0)
    shifts = draws.choice(media - photo, len(drawn)) * draws.uniform(0.7, 2, (len(drawn), 1))
    known, wanted = group_vectors(real[::2]), np.concatenate([vectors, vectors[drawn] + shifts])
    centres, shape = regress(*(torch.from_numpy(part).double() for part in (known, pooled[::2], wanted)))
    shapes = SETTINGS.text_noise * torch.stack([shape, shape]).float()
    return PseudoFeatures(centres.float(), torch.zeros(len(centres), dtype=torch.long), shapes)


def as_drawn(words: list[str], short: bool) -> list[str] | None:
    """What follows "a drawing of". A drawing often has no setting."""
    phrase = _FRAMING.sub("", " ".join(words))
    has_verb = re.search(r"\b(sits|stands|has|holds|looks|rides|plays|lays|walks|wears|shows|have|sit|stand)\b", phrase)
    if has_verb or not re.match(r"(an?|two|three|some) ", phrase):
        return None
    return (_SETTING.sub("", phrase) if short else phrase).split()


def lessons(
    groups: list[Group],
    sources: list[int],
    pooled: np.ndarray,
    drawn_from: int,
    vocabulary: Vocabulary,
    mentions: Mentions,
) -> Iterator[tuple[int, Told]]:
    """Each caption's source, and what the network is told and must write."""
    things, draws = known_things(), random.Random(0)
    flat = [(n, words) for n, group in enumerate(groups) for words in group.sentences]
    typical = typicalities([words for _, words in flat], [n for n, _ in flat])
    names = []
    for vector in pooled:
        chances = things.chances(things.matches(vector), ~things.pictures)
        thing = main_thing(chances, LEAST_CHANCE)
        names.append((thing, 0.0 if thing is None else float(chances[thing])))
    for (n, words), typicality in zip(flat, typical.tolist(), strict=True):
        thing, chance = names[n]
        drawn = n >= drawn_from or words[1:3] in (["drawing", "of"], ["painting", "of"]) or draws.random() < AS_DRAWN
        if drawn and not (words := as_drawn(words, short=draws.random() < SHORT_DRAWINGS)):
            continue
        slotted = None if thing is None else mentions.slotted(words, thing)
        if draws.random() < (HIDDEN_NAMES if slotted else 1 - IDLE_NAMES):
            thing = slotted = None
        ids = vocabulary.encode(slotted or words)
        if ids.count(UNKNOWN) <= (sources[n] >= 0):
            yield sources[n], Told(ids, typicality, thing, chance, drawn)


def train(earlier: ModelFolder, out: Path) -> None:
    settings = SETTINGS
    groups, words = read_everything()
    vocabulary = Vocabulary([*words.entries, *SLOTS])
    real, bare = [group for group in groups if group.picture], [group for group in groups if not group.picture]
    senses = word_senses(vocabulary, [own for group in groups for own in group.sentences])
    features = cached_features([group.picture for group in real], earlier.info.encoder)
    drawn = random.Random(0).sample(range(len(bare)), int(DRAWN_SHARE * len(bare)))
    pseudo = imagined(real, features.pooled(), bare, drawn)
    pooled = np.concatenate([features.pooled(), pseudo.centres])
    sources = [*range(len(real)), *range(-1, -1 - len(pseudo.centres), -1)]
    everything = [*groups, *(bare[n] for n in drawn)]
    taught = list(lessons(everything, sources, pooled, len(groups), vocabulary, Mentions(vocabulary, senses)))
    guards = learn_guards([target.ids for _, target in taught])
    sources, targets = map(list, zip(*taught, strict=True))

    search = earlier.info.search.model_copy(update=SEARCH | {"guards": guards})
    plan, accelerator = Plan(settings, vocabulary, targets, search, from_english=True), Accelerator()
    network, checkpoints = ToldDecoder(len(vocabulary), settings), Checkpoints(out)
    network.start_from(earlier, vocabulary, senses)
    first = copy.deepcopy(network)
    recipe = WordsRecipe(settings, [read_corpus(Path(os.environ["SEESAY_DATA"], PAIRED[1]))])
    with checkpoints.held():
        checkpoints.load(f"{settings} {len(targets)}", overwrite=False)
        batches = Batches(features, pseudo, sources, targets, accelerator.device)
        trainer = Trainer(recipe, plan, network, batches, None, accelerator, checkpoints)
        network = trainer.run(checkpoints.take_saved())

    network.move_back(first, np.isin(vocabulary.entries, earlier.info.vocabulary))
    shutil.copytree(earlier.path, out, dirs_exist_ok=True)
    to_gist = network.to_gist.detach().cpu().half().numpy()
    round_weights(network)
    graphs = export_graphs(network, features.take([0, 1]), out)
    save_file({"to_gist": to_gist}, out / NAMES_FILE)
    meant = zip(vocabulary.entries, senses, strict=True)
    named = {word: known_things().names[thing] for word, thing in meant if thing >= 0}
    write_text(out / SENSES_FILE, json.dumps(named, indent=0) + "\n")
    save_file({"weights": np.zeros(len(SIGNS))}, out / CONFIDENCE_FILE)  # unfitted
    write_table(out / "curves.csv", CURVE_COLUMNS, trainer.progress.curves)
    changes = {
        "format": FORMAT,
        "answerer": "named",
        "search": search,
        "calibration": None,
        "graphs": graphs,
        "files": tuple(sorted(file.name for file in out.iterdir())),
        "vocabulary": tuple(vocabulary.entries),
    }
    write_info(out, earlier.info.model_copy(update=changes))
    checkpoints.remove()
    print(f"Learnt from {len(targets):,} captions: {sum(source >= 0 for source in sources):,} with a picture.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("earlier", type=Path)
    parser.add_argument("new", type=Path)
    options = parser.parse_args()
    train(open_model(options.earlier), options.new)
