"""From a model folder to descriptions of pictures."""

from seesay.captioner.captioner import Captioner
from seesay.description import Description

__all__ = ["Captioner", "Description"]
