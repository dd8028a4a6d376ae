"""Ray in a network namespace that has only loopback, with every address that it tries written down."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from ipaddress import ip_address
from pathlib import Path

import pytest

from seesay.files.cache import cache_home

HEAD = "127.0.0.2:6379"


class Sandbox:
    """`holder` keeps the namespaces alive. All their processes end with it."""

    def __init__(self, holder, folder):
        self.folder = folder
        spaces = f"/proc/{holder.pid}/ns"
        self.enter = ["nsenter", "--preserve-credentials", f"--user={spaces}/user", f"--net={spaces}/net"]
        self.enter += [f"--uts={spaces}/uts", f"--mount={spaces}/mnt", f"--pid={spaces}/pid_for_children"]
        self.environment = os.environ | {"RAY_TMPDIR": str(folder)}
        self.started = []

    def start(self, *command, **options):
        trace = self.folder / f"{len(self.started)}.trace"
        watch = ["strace", "-f", "--seccomp-bpf", "-qq", "-e", "trace=connect,bind", "-o", trace]
        whole = [*self.enter, f"--wd={Path.cwd()}", "setsid", "--wait", *watch, *command]  # Ray signals whole groups
        self.started.append(subprocess.Popen(list(map(str, whole)), env=self.environment, text=True, **options))
        return self.started[-1]

    def describe(self, *arguments):
        command = [sys.executable, "-m", "seesay", "describe", *arguments]
        return self.start(*command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def kill(self, pattern):
        """The oldest process of the sandbox whose command line matches. It waits until there is one."""
        deadline = time.monotonic() + 60
        while subprocess.run([*self.enter, "pkill", "-KILL", "--oldest", "--full", pattern]).returncode:
            assert time.monotonic() < deadline, f"no process matches {pattern}"
            time.sleep(0.05)

    def addresses(self):
        """All that a process has bound or connected to. A search for a host's name would show as port 53."""
        text = "".join(trace.read_text() for trace in self.folder.glob("*.trace"))
        found = re.findall(r'port=htons\((\d+)\).*?"([0-9a-f.:]+)"', text)
        return {(ip_address(host.removeprefix("::ffff:")), int(port)) for port, host in found}

    def start_nodes(self):
        """As docs/many-machines.md starts a cluster, with one core on each of two nodes."""
        from huggingface_hub.constants import HF_HOME

        (self.folder / "ray_bootstrap_config.yaml").write_text("{}")
        self.environment |= {"HOME": str(self.folder), "HF_HOME": HF_HOME, "SEESAY_CACHE": str(cache_home())}
        self.environment |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_USAGE_STATS_REPORT_URL": "none"}
        self.environment |= {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": "f00d" * 16, "PYTHONUNBUFFERED": "1"}
        head = ["--head", "--port=6379", "--include-dashboard=false"]
        for address, role in (("127.0.0.2", head), ("127.0.0.3", [f"--address={HEAD}"])):
            options = ["--num-cpus=1", f"--node-ip-address={address}", f"--object-store-memory={2**28}", "--block"]
            command = [Path(sys.executable).with_name("ray"), "start", *role, *options]
            node = self.start(*command, stdout=subprocess.PIPE)
            assert any("Ray runtime started" in line for line in node.stdout)


@contextmanager
def sandbox():
    isolate = ["unshare", "--map-root-user", "--net", "--uts", "--pid", "--mount-proc", "--kill-child"]
    tools = all(map(shutil.which, ("unshare", "nsenter", "ip", "strace", "pkill")))
    if not tools or subprocess.run([*isolate, "true"]).returncode:
        pytest.skip("Ray's tests need Linux namespaces, iproute2 and strace")
    hold = [*isolate, "sh", "-c", "ip link set lo up && hostname localhost && echo ready && read _"]
    with (
        tempfile.TemporaryDirectory() as folder,  # short, since Ray's sockets go there
        subprocess.Popen(hold, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as holder,
    ):
        assert holder.stdout.readline() == "ready\n"
        box = Sandbox(holder, Path(folder))
        try:
            yield box
        finally:
            holder.stdin.close()
            for process in box.started:
                process.communicate()
