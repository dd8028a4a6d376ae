"""Opening a tower of SigLIP in ONNX Runtime. Its graph is made on first use and kept in the cache."""

from pathlib import Path
from typing import Literal

from onnxruntime import InferenceSession

from seesay.errors import note
from seesay.files.cache import cache_folder
from seesay.files.downloads import fetch
from seesay.files.locks import build_once
from seesay.files.onnx_sessions import open_session
from seesay.vision.settings import DEFAULT_ENCODER, GRAPH_VERSION, Precision

Tower = Literal["vision", "text"]


def open_tower(tower: Tower, revision: str, precision: Precision) -> InferenceSession:
    return open_session(tower_graph(tower, revision, precision), gpu=precision != "int8", own=True)


def tower_graph(tower: Tower, revision: str, precision: Precision) -> Path:
    """The graph's file, with its weights beside it."""

    def build(folder: Path) -> None:
        from seesay.vision.siglip_graph import write_graph

        weights = fetch(DEFAULT_ENCODER, "model.safetensors", revision)
        note(f"Preparing the {tower} side of {DEFAULT_ENCODER}. This happens once.")
        write_graph(tower, weights, precision == "int8", folder / "graph.onnx")

    home = cache_folder("encoders", f"siglip-{tower}-{precision}-{revision[:12]}-v{GRAPH_VERSION}")
    return build_once(home, build, f"preparing {DEFAULT_ENCODER}") / "graph.onnx"
