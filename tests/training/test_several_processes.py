import json
import os
import socket
import subprocess
import sys

from support.models import tiny_arguments

from seesay.models.folder import open_model

# Runs the real command, and records what each process saw and ended with.
WATCHED = """
import json, os, sys
from seesay.cli.main import main
from seesay.training.networks.loop import Trainer

seen, step, run = [], Trainer._step, Trainer.run

def watched_step(trainer, examples):
    seen.append([trainer.progress.epoch, examples.tolist()])
    return step(trainer, examples)

def watched_run(trainer, saved):
    best = run(trainer, saved)
    weights = [float(parameter.double().square().sum()) for parameter in trainer.network.parameters()]
    with open(f"rank{os.environ['RANK']}.json", "w") as stream:
        json.dump({"seen": seen, "weights": weights}, stream)
    return best

Trainer._step, Trainer.run = watched_step, watched_run
main(sys.argv[1:])
"""


def test_two_ranks_see_disjoint_data_end_with_equal_weights_and_write_one_model(shapes, tmp_path):
    (tmp_path / "watched.py").write_text(WATCHED)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    launch = ["torch.distributed.run", "--nproc_per_node=2", "--master_addr=127.0.0.1", f"--master_port={port}"]
    command = ["watched.py", "train", str(shapes), "--recipe=words", "--out=m", *tiny_arguments(epochs=2)]
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": "", "GLOO_SOCKET_IFNAME": socket.if_nameindex()[0][1]}
    done = subprocess.run(
        [sys.executable, "-m", *launch, *command], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr

    ranks = [json.loads((tmp_path / f"rank{rank}.json").read_text()) for rank in range(2)]
    for epoch in range(2):
        first, second = ([n for e, batch in rank["seen"] if e == epoch for n in batch] for rank in ranks)
        assert len(first) == len(second) == 27
        assert sorted(first + second) == list(range(54))
    assert ranks[0]["weights"] == ranks[1]["weights"]
    assert done.stdout.count("Wrote") == 1
    assert open_model(tmp_path / "m").info.recipe == "words"
