"""Telling from its pixels what spoilt a photo, and whether a camera made the picture at all."""

import numpy as np

from seesay.vision.things import known_things

GREY = np.array([0.3, 0.59, 0.11], np.float32)
EDGE_PIXELS = 150  # the sharpest of 50,000, so that a soft background does not count

# Chosen on real/vizwiz and the dev photos. Levels are of 255; sharpness is against the picture's contrast.
BLURRED, SOFT = 0.14, 0.27
SMEARED = 0.09  # the sharpness along the worst direction, when the camera moved
DARK_LEVEL = 55  # of the brightest parts
BLACK_LEVEL, WHITE_LEVEL = 30, 240
MOSTLY = 0.55  # of the picture
GLARE_CUE, GLARE_LEAD = 0.038, 0.008
FINGER_CUE, FINGER_LEAD = 0.08, 0.02
FLAT_SHARE = 0.18
PAPER_LEVEL, PAPER_SHARE = 150, 0.3


def spoilt_by(pooled: np.ndarray | None, pixels: np.ndarray) -> str | None:
    """One of "dark", "covered", "glare" and "blurred", or None.

    `pixels` are the encoder's input. `pooled` is SigLIP's vector; with another encoder the pixels alone decide.
    """
    grey = np.einsum("hwc,c->hw", pixels.astype(np.float32), GREY)
    darkest, brightest = np.percentile(grey[::2, ::2], [1, 99])
    if brightest < DARK_LEVEL:
        return "dark"
    if (pixels == pixels[0]).all() and (pixels[0] == pixels[0, 0]).all():  # one flat colour is no photo
        return None
    bends = [np.abs(np.diff(grey, 2, axis)).ravel() for axis in (0, 1)]
    least, most = sorted(np.partition(bend, -EDGE_PIXELS)[-EDGE_PIXELS] for bend in bends)
    contrast = max(brightest - darkest, 20)
    soft = most < SOFT * contrast
    if soft and _is_covered(pooled, pixels):
        return "covered"
    glare, photo = _cues(pooled, "glare", "photo")
    washed_out = glare > max(GLARE_CUE, photo + GLARE_LEAD)  # a white background is not
    if (grey > WHITE_LEVEL).mean() > MOSTLY and (soft or washed_out):
        return "glare"
    if (grey < BLACK_LEVEL).mean() > MOSTLY and soft and washed_out:  # a light in the dark
        return "dark"
    return "blurred" if most < BLURRED * contrast or least < SMEARED * contrast else None


def is_flat(pixels: np.ndarray) -> bool:
    """Whether much of it is even, as in a screenshot or a scan. The light in a photo never is."""
    rows = pixels[::2]
    same = (rows[:, 8:] == rows[:, :-8]) & (rows[:, 8:] == rows[:, 4:-4])
    if (same[..., 0] & same[..., 1] & same[..., 2]).mean() > FLAT_SHARE:
        return True
    # A scan has grain, but one level of paper all over.
    side = len(pixels) // 8
    levels = pixels[..., 1].reshape(side, 8, side, 8).mean((1, 3))
    paper = np.percentile(levels, 85)
    return bool(paper > PAPER_LEVEL and (abs(levels - paper) < 2).mean() > PAPER_SHARE)


def _cues(pooled: np.ndarray | None, *names: str) -> list[float]:
    return [0.0 if pooled is None else known_things().cue(name, pooled) for name in names]


def _is_covered(pooled: np.ndarray | None, pixels: np.ndarray) -> bool:
    """A finger on the lens is an even red, with no detail. A hand that holds something is no fault."""
    small = pixels[::4, ::4].astype(np.int16)
    red, green, blue = small[1:-1, 1:-1].transpose(2, 0, 1)
    reddish = (red > green + 12) & (red > blue + 12) & (green < blue + 45)
    down, across = (np.abs(np.diff(small[..., 1], 2, axis)) for axis in (0, 1))
    skin = reddish & (down[:, 1:-1] + across[1:-1] < 8)
    finger, hand = _cues(pooled, "finger", "hand")
    if reddish.mean() > 0.2 and finger > max(FINGER_CUE, hand + FINGER_LEAD):
        return True
    if skin.mean() < (0.5 if finger > FINGER_CUE / 2 else 0.9):
        return False
    dimmest, brightest = np.percentile(red[skin], [10, 90])
    return bool(dimmest > 0.7 * brightest)
