"""The graph of a tower of SigLIP, made on first use and kept in the cache."""

from pathlib import Path
from typing import Literal

from seesay.errors import note
from seesay.files.cache import cache_folder
from seesay.files.downloads import fetch
from seesay.files.locks import build_once
from seesay.vision.settings import DEFAULT_ENCODER, GRAPH_VERSION, EncoderSettings

Tower = Literal["vision", "text"]


def tower_graph(tower: Tower, settings: EncoderSettings) -> Path:
    """The graph's file, with its weights beside it."""

    def build(folder: Path) -> None:
        from seesay.vision.siglip_graph import write_graph

        weights = fetch(DEFAULT_ENCODER, "model.safetensors", settings.revision)
        note(f"Preparing the {tower} side of {DEFAULT_ENCODER}. This happens once.")
        write_graph(tower, weights, settings.precision == "int8", settings.merged, folder / "graph.onnx")

    name = f"siglip-{tower}-{settings.precision}{'-merged' * settings.merged}"
    home = cache_folder("encoders", f"{name}-{settings.revision[:12]}-v{GRAPH_VERSION}")
    return build_once(home, build, f"preparing {DEFAULT_ENCODER}") / "graph.onnx"
