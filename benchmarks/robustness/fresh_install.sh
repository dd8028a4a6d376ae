#!/usr/bin/env bash
# Install the committed code as a wheel and from a git URL, each in an empty environment outside the checkout,
# and run the main job there with no PyTorch.    benchmarks/robustness/fresh_install.sh [PYTHON]
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
python=${1:-python3}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

git clone --quiet "$checkout" clone
"$python" -m pip wheel --quiet --no-deps --wheel-dir wheels ./clone
for source in wheels/seesay-*.whl "git+file://$checkout"; do
    "$python" -m venv --clear venv
    venv/bin/pip install --quiet "$source"
    echo "${source%%:*} on $(venv/bin/python --version): $(du -sm venv | cut -f1) MiB"
    venv/bin/python -c 'import importlib.util as u; assert not u.find_spec("torch")'
    for model in en en-phones; do
        venv/bin/seesay describe clone/examples/cat.jpg --model $model --speak out.wav
        venv/bin/python -c 'import soundfile; print(f"{soundfile.info('\''out.wav'\'').duration:.1f} s of speech")'
    done
done
