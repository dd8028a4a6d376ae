import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import TensorProto, helper

from seesay.errors import SeesayError
from seesay.files import onnx_sessions
from seesay.files.onnx_sessions import gpu_providers, open_session

VALUES = np.arange(512, dtype=np.float32)


def write_graph(folder, location, in_attribute=False):
    """y = x + the values in the file `location`."""
    tensor = TensorProto(name="w", dims=[512], data_type=TensorProto.FLOAT, data_location=TensorProto.EXTERNAL)
    tensor.external_data.add(key="location", value=str(location))
    nodes = [helper.make_node("Constant", [], ["w"], value=tensor)] if in_attribute else []
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [512]) for name in "xy")
    nodes.append(helper.make_node("Add", ["x", "w"], ["y"]))
    graph = helper.make_graph(nodes, "add", [x], [y], [] if in_attribute else [tensor])
    folder.mkdir(exist_ok=True)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    onnx.save(model, folder / "graph.onnx")
    return folder / "graph.onnx"


@pytest.mark.parametrize("keep_optimised", [False, True])
def test_data_inside_the_folder_is_read(tmp_path, monkeypatch, keep_optimised):
    monkeypatch.setenv("SEESAY_CACHE", str(tmp_path / "cache"))
    path = write_graph(tmp_path / "model", "w.bin")
    VALUES.tofile(path.with_name("w.bin"))
    for _ in range(2):
        session = open_session(path, keep_optimised=keep_optimised)
        assert np.array_equal(session.run(None, {"x": VALUES})[0], 2 * VALUES)
    assert len(list(tmp_path.glob("cache/**/graph.onnx"))) == keep_optimised


def test_graph_opens_when_the_cache_cannot_be_written(tmp_path, monkeypatch):
    path = write_graph(tmp_path, "w.bin")
    VALUES.tofile(path.with_name("w.bin"))
    monkeypatch.setenv("SEESAY_CACHE", str(path))
    assert np.array_equal(open_session(path, keep_optimised=True).run(None, {"x": VALUES})[0], 2 * VALUES)


@pytest.mark.parametrize("in_attribute", [False, True])
@pytest.mark.parametrize("way", ["parent", "absolute", "link"])
def test_data_outside_the_folder_is_refused(tmp_path, way, in_attribute):
    VALUES.tofile(tmp_path / "w.bin")
    location = {"parent": "../w.bin", "absolute": tmp_path / "w.bin", "link": "link.bin"}[way]
    path = write_graph(tmp_path / "model", location, in_attribute)
    path.with_name("link.bin").symlink_to(tmp_path / "w.bin")
    with pytest.raises(SeesayError, match="outside its folder"):
        open_session(path)


@pytest.mark.parametrize(
    ("content", "message"), [(None, "missing"), (b"", "damaged"), (b"junk", "damaged"), (b"location", "damaged")]
)
def test_bad_graph(tmp_path, content, message):
    if content is not None:
        (tmp_path / "graph.onnx").write_bytes(content)
    with pytest.raises(SeesayError, match=f"graph.onnx is {message}"):
        open_session(tmp_path / "graph.onnx")


@pytest.mark.filterwarnings("ignore:Specified provider")
@pytest.mark.parametrize("starts", [True, False])
def test_a_gpu_provider_counts_only_if_it_starts(monkeypatch, starts):
    monkeypatch.delenv("SEESAY_DEVICE", raising=False)
    compiled_in = ["TensorrtExecutionProvider", "CUDAExecutionProvider", "CPUExecutionProvider"]
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: compiled_in)
    running = compiled_in[1:] if starts else compiled_in[2:]
    monkeypatch.setattr(onnxruntime.InferenceSession, "get_providers", lambda _: running)
    monkeypatch.setattr(onnx_sessions, "_works", onnx_sessions._works.__wrapped__)
    assert gpu_providers() == running[:-1]
    monkeypatch.setenv("SEESAY_DEVICE", "cpu")
    assert gpu_providers() == []
