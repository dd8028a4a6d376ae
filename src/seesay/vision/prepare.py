"""From a picture to an encoder's input."""

import numpy as np
from PIL import Image

from seesay.files.pictures import PictureSource, load_picture
from seesay.vision.settings import PICTURE_SIDE, Preprocessing

_FILTERS = {"squash-224-bicubic": Image.Resampling.BICUBIC, "squash-224-bilinear": Image.Resampling.BILINEAR}
_DECODED_SIDE = PICTURE_SIDE * 3  # leaves the filter enough pixels to hide a JPEG's reduced decoding


def prepare_picture(source: PictureSource, preprocessing: Preprocessing) -> np.ndarray:
    """The whole picture, squashed with no crop, as uint8 [224, 224, 3]. Each network scales the values."""
    picture = load_picture(source, at_least=_DECODED_SIDE)
    return np.asarray(picture.resize((PICTURE_SIDE, PICTURE_SIDE), _FILTERS[preprocessing], reducing_gap=3))
