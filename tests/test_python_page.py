"""The examples of docs/python.md run as they are written."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
RATINGS = """image,caption,rating
red-circle-0.png,a red circle,4
red-circle-0.png,a blue circle,2
red-square-0.png,two dogs,1
"""


def test_the_examples_run(shapes, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copytree(shapes.parent, tmp_path / "corpus")
    (tmp_path / "ratings.csv").write_text(RATINGS)
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    names = {}
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, names)

    assert "cat" in names["seesay"].describe("examples/cat.jpg").tokens
    assert names["ours"]["cider"] > names["theirs"]["cider"]
    assert names["evaluation"].scores.count == names["baseline"].scores.count == 6
    assert names["agreement"]["bleu1"].tau_b == 1
    written = ("cat.wav", "dog.wav", "book.html", "theirs.csv", "report.html")
    assert all(Path(name).stat().st_size for name in written)


def test_scoring_imports_nothing_heavy():
    program = """
import sys, seesay
assert "numpy" not in sys.modules
seesay.score(["a dog"], ["a dog"], metrics="bleu1,chrf")
seesay.correlate
print(*{"onnxruntime", "torch", "scipy", "jinja2", "huggingface_hub"} & sys.modules.keys())
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert done.stdout.split() == []
