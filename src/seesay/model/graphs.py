"""Running a model folder's network in ONNX Runtime."""

from typing import Any

from seesay.files.checksums import file_checksum
from seesay.files.onnx_sessions import open_session
from seesay.model.folder import BUNDLED, ModelFolder, damaged


class OnnxGraphs:
    """The `search.graphs.Graphs` of a model folder."""

    def __init__(self, model: ModelFolder) -> None:
        self._folder, self._vocabulary_size = model.path, len(model.info.vocabulary)
        self._graphs = {}
        for name, checksum in model.info.graphs.items():
            path = model.path / f"{name}.onnx"
            if not path.is_file():
                raise damaged(model.path, f"{path.name} is missing")
            if file_checksum(path) != checksum:
                raise damaged(model.path, f"{path.name} is not the file that was saved")
            is_bundled = model.path.parent == BUNDLED  # copies of all a user's models would fill the cache
            # The search reads every step's result, so a GPU would spend its time on copies.
            session = open_session(path, gpu=False, keep_optimised=is_bundled)
            needed, outputs = ([port.name for port in ports] for ports in (session.get_inputs(), session.get_outputs()))
            self._graphs[name] = (session, needed, outputs)

    def run(self, graph: str, /, **inputs: Any) -> dict[str, Any]:
        try:
            session, needed, outputs = self._graphs[graph]
            found = dict(zip(outputs, session.run(None, {name: inputs[name] for name in needed}), strict=True))
        except Exception as error:  # ONNX Runtime's errors share no narrower base class
            raise damaged(self._folder, f"{graph}.onnx does not fit model.json ({error})") from error
        if "log_probs" in found and found["log_probs"].shape[-1] != self._vocabulary_size:
            raise damaged(self._folder, f"the vocabulary in model.json does not fit {graph}.onnx")
        return found
