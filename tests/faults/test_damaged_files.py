"""Each reader of users' files gives a result or a SeesayError, whatever was done to the file."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors import safe_open
from safetensors.numpy import load_file, save
from support.readers import READERS, read_as

SIGNS = [*'\t\n,;|"#[]{}\0', "-1", "1e999", "9" * 30, "null", "[]", "\\ud800", "\u0361", "ˈ"]
EDITS = st.tuples(
    st.floats(0, 1), st.integers(0, 12), st.binary(max_size=4) | st.sampled_from(SIGNS).map(str.encode), st.booleans()
)


@pytest.fixture(scope="module", params=READERS)
def reader(request, tmp_path_factory):
    return READERS[request.param](tmp_path_factory.mktemp(request.param))


def test_the_sound_samples_are_not_refused(reader):
    samples, use = reader
    for path in samples:
        use(path)


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.integers(0, 99), st.lists(EDITS, min_size=1, max_size=3))
def test_a_damaged_sample_is_read_or_refused(reader, number, edits):
    samples, use = reader
    path = samples[number % len(samples)]
    content = bytearray(path.read_bytes())
    for share, cut, added, in_place in edits:
        at = int(share * len(content))
        content[at : at + (len(added) if in_place else cut)] = added
    read_as(path, content, use)


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    """(path, use) of every reader's samples."""
    laid_out = [lay_out(tmp_path_factory.mktemp(name)) for name, lay_out in READERS.items()]
    return [(path, use) for paths, use in laid_out for path in paths]


def ending_in(suffix, samples):
    found = [(path, use) for path, use in samples if path.suffix == suffix]
    assert found, f"No reader has a {suffix} sample."
    return found


def places_in(value):
    """Each object or list with one of its keys. Of a list, only the first item."""
    keys = list(value) if isinstance(value, dict) else range(min(len(value), 1)) if isinstance(value, list) else []
    for key in keys[:14]:
        yield value, key
        yield from places_in(value[key])


def test_json_with_any_one_value_wrong_is_read_or_refused(samples):
    for path, use in ending_in(".json", samples):
        document = json.loads(path.read_text("utf-8"))
        refused = 0
        for parent, key in list(places_in(document)):
            sound = parent[key]
            for parent[key] in (None, -1, 0, 999, 10**30, 1e308, "", "x", "\ud800", [], [[]], {}):
                refused += not read_as(path, json.dumps(document).encode(), use)
            parent[key] = sound
        assert refused, f"Nothing in {path.name} was checked."


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_tensors_with_any_one_array_wrong_are_read_or_refused(samples):
    for path, use in ending_in(".safetensors", samples):
        with safe_open(path, "numpy") as file:
            arrays, metadata = load_file(path), file.metadata()
        refused = 0
        for name, array in arrays.items():
            shapes = [array[:0], array[:1], array[..., :1], array[None], array.ravel(), array.ravel()[0]]
            values = [array * 0, array.astype("i8") - 9, array.astype("i8") << 40, array * np.nan, array > 0]
            for wrong in [*shapes, *values]:
                refused += not read_as(path, save(arrays | {name: np.array(wrong)}, metadata), use)
        assert refused, f"Nothing in {path.name} was checked."
