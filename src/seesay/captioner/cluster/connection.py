"""Starting or joining a Ray cluster, with no request to anything but that cluster."""

import logging
import os
import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest import mock

from seesay.errors import SeesayError, UsageError, require

LOCAL = "local"
_LOCAL_STORE_BYTES = 2**30  # bounds how many pictures are read ahead
_CONNECT_SECONDS = 10


def import_ray(address: str) -> Any:
    """Ray reads these variables as it loads."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ["RAY_ENABLE_UV_RUN_RUNTIME_ENV"] = "0"  # under `uv run`, Ray would upload the current folder
    os.environ["SEESAY_DEVICE"] = "cpu"  # as on the workers, so that the results' fingerprint is theirs
    if address == LOCAL:
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # on Linux too, this keeps Ray on loopback
        os.environ["RAY_AUTH_MODE"] = "token"  # and this keeps the machine's other users out
        os.environ["RAY_AUTH_TOKEN"] = secrets.token_hex(32)
    require("ray.data", "ray", "--ray")
    return require("ray", "ray", "--ray")


@contextmanager
def connected(ray: Any, address: str) -> Iterator[None]:
    """A failure of Ray inside the block becomes one line."""
    try:
        if address == LOCAL:
            _start(ray)
        else:
            _join(ray, address)
        _keep_quiet(ray)
        yield
    except ray.data.exceptions.ExecutionTimeoutError as error:
        raise SeesayError(
            "Ray has finished no picture for a long time. Check that it has machines, with enough memory. "
            "With --output, the same command then does the rest."
        ) from error
    except ray.exceptions.RayError as error:
        cause = str(error).strip().splitlines()[-1]
        raise SeesayError(
            f"Ray stopped: {cause} Check that each machine has this seesay, and enough memory. "
            "With --output, the same command then does the rest."
        ) from error
    finally:
        ray.shutdown()


def _start(ray: Any) -> None:
    # With no dashboard, Ray's API server holds only its usage reporter. That asks cloud metadata
    # addresses even when reporting is off, and no option leaves it out.
    with mock.patch("ray._private.node.Node.start_api_server"):
        ray.init(
            LOCAL,
            include_dashboard=False,
            resources={"TPU": 0},  # Ray would ask a metadata address about one
            object_store_memory=_LOCAL_STORE_BYTES,
            logging_level=logging.ERROR,
            log_to_driver=False,
        )


def _join(ray: Any, address: str) -> None:
    host, _, port = address.rpartition(":")
    if not (host and port.isdecimal() and int(port) < 2**16 and "/" not in host):
        raise UsageError(f"--ray takes local or the head node's HOST:PORT, not '{address}'.")
    try:
        # Ray itself would keep trying for many minutes.
        socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, RuntimeError) as error:
        cause = str(error).strip().splitlines()[0]
        raise SeesayError(
            f"Cannot join the Ray cluster at {address} ({cause}). "
            "Run this on a machine where `ray start` has joined it, with the cluster's token."
        ) from error


def _keep_quiet(ray: Any) -> None:
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = False
    context.print_on_execution_start = False
    for name in ("ray", "ray.data"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
