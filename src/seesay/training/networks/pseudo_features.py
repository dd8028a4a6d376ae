"""Pseudo-features: made-up picture vectors, so that the decoder can learn from captions that have no picture.

On the real pairs, a picture's vector is regressed on a vector of its captions. A group of bare captions then gets
the regression's prediction plus fresh noise with the covariance of its errors: a draw of a picture that these
captions might describe.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from accelerate import Accelerator
from torch import Tensor

from seesay.arrays import group_means
from seesay.corpus.corpus import Caption
from seesay.errors import UsageError
from seesay.language.identify import is_english
from seesay.metrics.stretches import Stretches
from seesay.training.networks.backbones import caption_vectors
from seesay.training.networks.dataset import Dataset
from seesay.training.networks.meaning import fit_meaning_map
from seesay.vision.settings import DEFAULT_ENCODER, EncoderSettings

if TYPE_CHECKING:
    from seesay.training.recipes.network import NetworkRecipe

_RIDGE = 0.3  # in units of the mean variance of the caption vectors, times their size
_SEVERAL = 3  # this many captions say much more of a picture than one does, so each case has its own map

Embed = Callable[[list[list[Caption]]], np.ndarray]


@dataclass
class PseudoFeatures:
    centres: Tensor  # [groups, size]
    noise_kind: Tensor  # [groups] 0 for a lone caption, 1 for several
    noise_shapes: Tensor  # [2, size, size] each turns white noise into noise like the regression's errors

    def to(self, device: torch.device) -> "PseudoFeatures":
        return PseudoFeatures(self.centres.to(device), self.noise_kind.to(device), self.noise_shapes.to(device))

    def draw(self, groups: Tensor) -> Tensor:
        centres = self.centres[groups]
        lone, several = torch.randn_like(centres) @ self.noise_shapes
        return centres + torch.where(self.noise_kind[groups, None] == 1, several, lone)


def regress(known: Tensor, pictures: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor]:
    """Predictions for `wanted`, and the shape of the errors.

    The caption vectors already lie in the pictures' space. So the ridge shrinks towards a scaled identity and
    not towards zero, which carries over the things that no training picture shows.
    """
    x, y = known - known.mean(0), pictures - pictures.mean(0)
    identity = torch.eye(x.shape[1], dtype=x.dtype)
    gram = x.T @ x
    penalty = _RIDGE * gram.trace() / len(x) + 1e-9
    scale = (x * y).sum() / (gram.trace() + 1e-9)
    inverse = torch.linalg.inv(gram + penalty * identity)
    weights = inverse @ (x.T @ y + penalty * scale * identity)
    leverage = ((x @ inverse) * x).sum(1, keepdim=True)
    errors = (y - x @ weights) / (1 - leverage).clamp(min=0.05)  # as if each pair had been left out
    variances, directions = torch.linalg.eigh(errors.T @ errors / len(x))
    predictions = (wanted - known.mean(0)) @ weights + pictures.mean(0)
    return predictions, (directions * variances.clamp(min=0).sqrt()).T


def fit_pseudo_features(
    embed: Embed,
    real: Sequence[list[Caption]],
    pooled: np.ndarray,
    bare: Sequence[list[Caption]],
    noise: float,
) -> PseudoFeatures:
    """`real` holds the captions of each row of `pooled`, and `bare` the groups of captions without a picture."""
    rich = [n for n, captions in enumerate(real) if len(captions) >= _SEVERAL]
    if len(rich) < len(real) / 4:
        rich = list(range(len(real)))
    groups = [*bare, *(captions[:1] for captions in real), *(real[n] for n in rich)]
    vectors = torch.from_numpy(embed(groups)).double()
    wanted, lone, several = vectors.split([len(bare), len(real), len(rich)])
    pictures = torch.from_numpy(pooled).double()
    from_lone, lone_shape = regress(lone, pictures, wanted)
    from_several, several_shape = regress(several, pictures[rich], wanted)
    kind = torch.tensor([len(captions) >= _SEVERAL for captions in bare])
    centres = torch.where(kind[:, None], from_several, from_lone)
    return PseudoFeatures(centres.float(), kind.long(), noise * torch.stack([lone_shape, several_shape]).float())


def pseudo_features_for(
    dataset: Dataset, recipe: "NetworkRecipe[Any]", encoder: EncoderSettings, accelerator: Accelerator
) -> PseudoFeatures:
    """Caption vectors come from SigLIP's text side where it can serve, and else from a map of n-grams."""
    examples, pooled = dataset.examples, dataset.pooled
    siglip_serves = encoder.name == DEFAULT_ENCODER and is_english(recipe.language)
    if recipe.settings.text_map == "siglip" and not siglip_serves:
        raise UsageError("text_map=siglip needs English captions and the SigLIP encoder. Use text_map=ngrams.")

    def as_symbols(sentences: list[list[str]]) -> list[list[str]]:
        """Stretches of a few letters stand for words, as stretches of phones do."""
        return [list(" ".join(own)) for own in sentences] if recipe.kind == "words" else sentences

    def embed(groups: list[list[Caption]]) -> np.ndarray:
        if siglip_serves and recipe.settings.text_map != "ngrams":
            return caption_vectors([[caption.text or "" for caption in group] for group in groups], accelerator)
        meaning = fit_meaning_map(as_symbols(examples.sentences), pooled[examples.pictures])
        sentences = recipe.tokenize([caption for group in groups for caption in group])
        vectors = meaning.of_stretches(Stretches(as_symbols(sentences))) @ meaning.axes.T
        return group_means(vectors, groups)

    real = [list(dataset.selection.pictures[row].captions) for row in dataset.rows]
    return fit_pseudo_features(embed, real, pooled[dataset.rows], dataset.bare, recipe.settings.text_noise)
