"""Opening an ONNX graph: the one place that sets up ONNX Runtime."""

import hashlib
import mmap
import os
import platform
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from seesay.errors import SeesayError, note
from seesay.files.cache import cache_folder
from seesay.files.locks import build_once

_GPU_PROVIDERS = ("CUDAExecutionProvider", "ROCMExecutionProvider", "DmlExecutionProvider")
_CPU_PROVIDER = "CPUExecutionProvider"
_MOST_THREADS = 8  # our graphs are too small to gain from more
_LEVEL = onnxruntime.GraphOptimizationLevel

# Some Windows builds ignore the variable, and a program may have loaded ONNX Runtime before seesay.
if os.environ["ORT_DISABLE_TELEMETRY"].lower() not in ("0", "false"):
    onnxruntime.disable_telemetry_events()


def gpu_providers() -> list[str]:
    """The GPU providers that work here; none with SEESAY_DEVICE=cpu."""
    if os.environ.get("SEESAY_DEVICE", "").lower() == "cpu":
        return []
    compiled_in = onnxruntime.get_available_providers()
    return [name for name in _GPU_PROVIDERS if name in compiled_in and _works(name)]


@cache
def _works(provider: str) -> bool:
    """Try a tiny graph. Without the GPU or its libraries, ONNX Runtime falls back to the CPU."""
    from onnx import parser

    graph = '<ir_version: 8, opset_import: ["": 17]> g (float[1] x) => (float[1] y) { y = Add(x, x) }'
    with suppress(Exception), redirect_stdout(sys.stderr):  # it prints that it falls back
        model = parser.parse_model(graph).SerializeToString()
        options = _options(1, _LEVEL.ORT_DISABLE_ALL)
        session = onnxruntime.InferenceSession(model, options, providers=[provider, _CPU_PROVIDER])
        session.run(None, {"x": np.ones(1, np.float32)})
        if provider in session.get_providers():
            return True
    note(f"{provider} is installed but does not start, so it is not used. SEESAY_DEVICE=cpu skips this.")
    return False


def thread_count() -> int:
    """SEESAY_THREADS or OMP_NUM_THREADS, or else the cores that this process may use."""
    asked = os.environ.get("SEESAY_THREADS") or os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdecimal() and int(asked) > 0:
        return int(asked)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_THREADS)


def open_session(
    path: Path,
    *,
    threads: int | None = None,
    gpu: bool = True,
    keep_optimised: bool = False,
    own: bool = False,
    as_written: bool = False,
) -> onnxruntime.InferenceSession:
    """Open a graph, on a GPU if one works. A graph may name no file outside its folder.

    `keep_optimised` saves the optimised graph in the cache, for one that is slow to load. `own` skips the
    check, which has to parse the graph, for one that seesay itself wrote into the cache.
    `as_written` skips optimising.
    """
    providers = [*(gpu_providers() if gpu else []), _CPU_PROVIDER]
    try:
        if not own:
            _refuse_outside_data(path)
        if keep_optimised and providers == [_CPU_PROVIDER]:
            with suppress(Exception):  # a full or read-only cache, or a spoilt copy, only makes loading slower
                as_saved = _options(threads, _LEVEL.ORT_DISABLE_ALL)
                return onnxruntime.InferenceSession(str(_optimised(path)), as_saved, providers=providers)
        options = _options(threads, _LEVEL.ORT_DISABLE_ALL if as_written else _LEVEL.ORT_ENABLE_ALL)
        return onnxruntime.InferenceSession(str(path), options, providers=providers)
    except SeesayError:
        raise
    except FileNotFoundError as error:
        raise SeesayError(f"{path} is missing. Copy, download or train the model again.") from error
    except Exception as error:  # ONNX Runtime's errors share no narrower base class
        detail = " ".join(str(error).split())[-160:]
        raise SeesayError(
            f"{path} is damaged, or too new for this ONNX Runtime ({detail}). Delete it and get it again."
        ) from error


def _options(threads: int | None, level: onnxruntime.GraphOptimizationLevel) -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or thread_count()
    options.graph_optimization_level = level
    options.log_severity_level = 4  # failures arrive as exceptions
    options.add_session_config_entry("session.load_model_format", "ONNX")
    # Sessions take turns here, so the idle threads of one must not spin on the cores that the next needs.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return options


def _optimised(path: Path) -> Path:
    stat = path.stat()
    identity = (path.resolve(), stat.st_size, stat.st_mtime_ns, onnxruntime.__version__, platform.machine())
    home = cache_folder("optimised", hashlib.sha256(repr(identity).encode()).hexdigest()[:24])
    built = build_once(home, lambda draft: _save_optimised(path, draft / path.name), f"optimising {path.name}")
    return built / path.name


def _save_optimised(path: Path, target: Path) -> None:
    options = _options(1, _LEVEL.ORT_ENABLE_EXTENDED)  # the highest that suits any processor
    options.optimized_model_filepath = str(target)
    options.add_session_config_entry("session.optimized_model_external_initializers_file_name", "weights.bin")
    onnxruntime.InferenceSession(str(path), options, providers=[_CPU_PROVIDER])


def _refuse_outside_data(path: Path) -> None:
    with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if content.find(b"location") < 0:  # the key of every external tensor; most graphs need no parsing
            return
    import onnx

    # In the hub's cache a model's files are links into one folder of blobs.
    homes = (path.parent.resolve(), path.resolve().parent)
    for location in set(_locations(onnx.load(path, format="protobuf", load_external_data=False))):
        target = (path.parent / location).resolve()
        if Path(location).is_absolute() or not (target.is_relative_to(homes[0]) or target.parent == homes[1]):
            raise SeesayError(
                f"{path} names a file outside its folder ({location}), so it was not opened. "
                "Get the model from a source that you trust."
            )


def _locations(message: Any) -> Iterator[str]:
    """The files named by the tensors anywhere in a protobuf message: subgraphs and attributes too."""
    if message.DESCRIPTOR.name == "TensorProto":
        yield from (entry.value for entry in message.external_data if entry.key == "location")
        return
    for field, value in message.ListFields():
        if field.message_type:
            for child in [value] if hasattr(value, "ListFields") else value:
                yield from _locations(child)
