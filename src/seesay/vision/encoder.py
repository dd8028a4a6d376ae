"""Running a picture encoder in ONNX Runtime."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from onnxruntime import InferenceSession
from PIL import Image

from seesay.errors import SeesayError
from seesay.files.onnx_sessions import gpu_providers, open_session, thread_count
from seesay.files.pictures import PictureSource, load_picture
from seesay.vision.features import Features, pooling_matrix
from seesay.vision.settings import DEFAULT_ENCODER, ENCODER_FILE, PICTURE_SIDE, EncoderSettings, Preprocessing
from seesay.vision.siglip import tower_graph

_GPU_BATCH = 32
_RUNS_AT_ONCE = 2  # one picture's serial steps overlap with the other's matrix products
_FILTERS = {"squash-224-bicubic": Image.Resampling.BICUBIC, "squash-224-bilinear": Image.Resampling.BILINEAR}
DECODED_SIDE = PICTURE_SIDE * 3  # leaves the filter enough pixels to hide a JPEG's reduced decoding


def prepare_picture(source: PictureSource, preprocessing: Preprocessing) -> np.ndarray:
    """The whole picture, squashed with no crop, as uint8 [224, 224, 3]. Each network scales the values."""
    picture = load_picture(source, at_least=DECODED_SIDE)
    return np.asarray(picture.resize((PICTURE_SIDE, PICTURE_SIDE), _FILTERS[preprocessing], reducing_gap=3))


class Encoder:
    """A graph from `pixels`, uint8 [N, 224, 224, 3], to `pooled` [N, D] and its whole `grid` [N, S*S, Dg]."""

    def __init__(self, settings: EncoderSettings, session: InferenceSession) -> None:
        self.settings = settings
        self._session = session
        # int8 takes its scales from the whole batch. Alone, a picture always gets the same features.
        self._batch = 1 if session.get_providers() == ["CPUExecutionProvider"] else _GPU_BATCH

    def prepare(self, source: PictureSource) -> np.ndarray:
        """Read a picture into the encoder's input. Many threads may call this at once."""
        return prepare_picture(source, self.settings.preprocessing)

    def encode(self, prepared: Sequence[np.ndarray]) -> Features:
        if len(prepared) == 0:
            backbone, cells = self.settings.backbone, self.settings.grid**2
            shapes = (0, backbone.pooled_width), (0, cells, backbone.grid_width)
            return Features(*(np.empty(shape, np.float32) for shape in shapes))
        batches = [prepared[start : start + self._batch] for start in range(0, len(prepared), self._batch)]
        with ThreadPoolExecutor(_RUNS_AT_ONCE) as pool:
            pooled, grids = zip(*pool.map(self._run, batches), strict=True)
        return Features(np.concatenate(pooled), np.concatenate(grids))

    def _run(self, batch: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        pooled, grid = self._session.run(["pooled", "grid"], {"pixels": np.stack(batch)})
        # einsum, because a matrix product would wake BLAS threads that then spin beside ONNX Runtime's.
        return pooled, np.einsum("gs,nsd->ngd", pooling_matrix(grid.shape[1], self.settings.grid), grid)


def running_settings(settings: EncoderSettings) -> EncoderSettings:
    """The settings as they run here. A GPU has no kernels for the int8 graph, and no need to merge tokens."""
    int8 = settings.precision == "int8" and settings.name == DEFAULT_ENCODER and not gpu_providers()
    return settings if int8 else settings.at("float32").whole()


def load_encoder(settings: EncoderSettings, folder: Path | None = None, many: bool = False) -> Encoder:
    """The encoder that `train` or `pack` put into the model folder `folder`, or else the default one.

    With `many` it is quicker on many pictures and slower on one. The features are the same.
    """
    if settings.name == DEFAULT_ENCODER and not (folder and (folder / ENCODER_FILE).is_file()):
        settings = running_settings(settings)
        graph, own = tower_graph("vision", settings), True
    elif folder:
        graph, own = folder / ENCODER_FILE, False
    else:
        raise SeesayError(
            f"The encoder {settings.name} runs from the folder of a model trained with it. Name that folder."
        )
    # Each run brings a thread of its own, and threads that outnumber the cores wait for each other.
    threads = max(thread_count() - _RUNS_AT_ONCE + 1, 1) if many else None
    # Optimising SigLIP's graph only delays the start. It changes the rounding, so users' models keep it.
    session = open_session(
        graph, threads=threads, gpu=settings.precision != "int8", own=own, as_written=settings.merged
    )
    ports = [port.name for port in (*session.get_inputs(), *session.get_outputs())]
    if ports != ["pixels", "pooled", "grid"]:
        raise SeesayError(f"{graph} is not a picture encoder. Copy or train the model again.")
    return Encoder(settings, session)
