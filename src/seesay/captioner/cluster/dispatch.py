"""Sending pictures to a Ray cluster's workers, and taking their descriptions back in order."""

import pickle
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from seesay.captioner.captioner import Captioner
from seesay.captioner.cluster.connection import LOCAL, connected, import_ray
from seesay.captioner.cluster.worker import DescribeTask, Done, describe_files, read_files
from seesay.captioner.fingerprint import fingerprint
from seesay.captioner.outputs import DescribeOptions
from seesay.description import Description
from seesay.errors import SeesayError, counted, note, warn
from seesay.files.audio import Audio
from seesay.speech.voice_names import is_voice_name


class Cluster:
    """`model` and `voice` are as the user named them. Nothing starts until there is a picture to describe."""

    def __init__(self, address: str, model: str, voice: str | None) -> None:
        self._address, self._ray = address, import_ray(address)
        self._model, self._voice = model, voice

    def describe(
        self, captioner: Captioner, pictures: list[Path], run: DescribeOptions, aloud: bool
    ) -> Iterator[Description]:
        """As `captioner.describe_many`. With `aloud` the workers make the speech too, at the run's rate."""
        if not pictures:
            return
        if self._address == LOCAL:  # a first download happens here, where the user sees it
            _ = captioner.encoder, aloud and captioner.narrator.voice
        is_folder = captioner.folder.path == Path(self._model)
        voice = self._voice
        job = DescribeTask(
            model=str(Path(self._model).absolute()) if is_folder else self._model,
            voice=str(Path(voice).expanduser().absolute()) if voice and not is_voice_name(voice) else voice,
            search=captioner.search,
            any_kind=captioner.any_kind,
            best=run.best,
            read=run.read,
            rate=run.rate if aloud else None,
            fingerprint=fingerprint(captioner, run.best, run.read),
        )
        waiting, warned = iter(pictures), set()
        with connected(self._ray, self._address):
            for done in self._batches(pictures, job):
                for warning in done.warnings:
                    if warning not in warned:
                        warned.add(warning)
                        warn(warning)
                for result, picture in zip(done.results, waiting, strict=False):
                    if result:
                        yield _with_audio(*result)
                    else:  # so its outcome is that of a plain run
                        yield from captioner.describe_many([picture], run.best, run.read)
                if done.failure:
                    raise SeesayError(f"On {done.machine}: {done.failure}")

    def _batches(self, pictures: list[Path], job: DescribeTask) -> Iterator[Done]:
        ray: Any = self._ray
        cores = int(ray.cluster_resources().get("CPU", 0))
        note(f"Ray has {counted(cores, 'core')}." if cores else "Waiting for a machine with cores to join Ray.")
        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order = True
        context.target_max_block_size = 1  # each row is a task of its own
        here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
        names = pickle.dumps((Path.cwd(), list(map(str, pictures))))
        files = ray.data.from_items([{"batch": names}]).flat_map(read_files, num_cpus=0, label_selector=here)
        # Tasks, since an actor on a lost machine would hold its batches until a core came free.
        batches = files.map(describe_files, fn_args=[job], num_cpus=1)
        return (pickle.loads(row["batch"]) for row in batches.iter_rows())


def _with_audio(description: Description, audio: Audio | None) -> Description:
    return replace(description, _speak=lambda rate: audio) if audio else description
