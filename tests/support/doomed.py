"""Runs a seesay command, and brings a fault on it at its N-th change to the working folder.

    python doomed.py kill|full N SEED ARGUMENT...

`kill` sends SIGKILL at that change or a random moment after it. `full` lets no file grow past a random size from
then on. If there is no N-th change, the last line on stderr gives the number of changes.
"""

import atexit
import os
import random
import resource
import signal
import sys
import threading

from seesay.cli.main import main

fault, due, seed, *arguments = sys.argv[1:]
chance, here, changes = random.Random(seed), os.getcwd(), 0


def strike():
    if fault == "full":
        room = chance.choice([0, int(2 ** chance.uniform(4, 18))]) if int(seed) else 0
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    elif chance.random() < 0.5:
        os.kill(os.getpid(), signal.SIGKILL)
    else:
        threading.Timer(10 ** chance.uniform(-4, -1), os.kill, (os.getpid(), signal.SIGKILL)).start()


def watch(event, details):
    global changes
    writes = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
    if not (writes or event in ("os.rename", "os.symlink", "os.remove")) or isinstance(details[0], int):
        return
    if os.path.abspath(details[0]).startswith(here) and (event != "os.remove" or os.path.lexists(details[0])):
        changes += 1
        if changes == int(due):
            strike()


sys.dont_write_bytecode = True
sys.addaudithook(watch)
atexit.register(lambda: changes < int(due) and print(changes, file=sys.stderr))
main(arguments)
