"""Reading the timed labels of ELAN (.eaf) and Praat (.TextGrid) files."""

from pathlib import Path

from seesay.files.tiers.annotations import Annotations, Interval, Tier
from seesay.files.tiers.elan import read_elan
from seesay.files.tiers.praat import read_praat

__all__ = ["TIER_SUFFIXES", "Annotations", "Interval", "Tier", "read_tiers"]

TIER_SUFFIXES = (".eaf", ".textgrid")


def read_tiers(path: Path) -> Annotations:
    path = Path(path)
    return read_elan(path) if path.suffix.lower() == ".eaf" else read_praat(path)
