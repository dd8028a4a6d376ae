"""The `seesay` command: how it starts and ends, and how errors reach the user.

The subcommands are imported inside `main`, so that Ctrl-C is quiet while they load.
"""

import gc
import io
import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from seesay.errors import SeesayError, UsageError

_INTERRUPTED = 130  # what a shell reports after Ctrl-C


def __getattr__(name: str) -> Any:
    if name != "app":
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    from seesay.cli.commands import app

    return app


def main(arguments: list[str] | None = None) -> None:
    """Run one command and exit: 0 when done, 1 for bad input or a missing resource, 2 for wrong usage."""
    log, handler = logging.getLogger("seesay"), _StderrHandler()
    owns_process = arguments is None
    try:
        with _quiet_interrupts(is_last_work=owns_process):
            _prepare_streams()
            log.setLevel(logging.INFO)
            log.addHandler(handler)
            _run(arguments)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except SeesayError as error:
        _say(f"error: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except BrokenPipeError:  # the reader has all that it wants, as `head` does
        sys.exit(1)
    except OSError as error:  # such as a full disk under stdout
        place = f" ({error.filename})" if error.filename else ""
        _say(f"error: {error.strerror or error}{place}. Mend that, and run the command again.")
        sys.exit(1)
    finally:
        log.removeHandler(handler)
        _drop_unwritable_output()
        if owns_process:  # a last collection would only delay the exit
            gc.freeze()


def _run(arguments: list[str] | None) -> None:
    from seesay.cli.commands import app

    try:
        app(arguments, prog_name="seesay")
    except SystemExit:
        sys.stdout.flush()  # here, where a failure can still be reported
        raise


@contextmanager
def _quiet_interrupts(is_last_work: bool) -> Iterator[None]:
    """Whatever fails after Ctrl-C is an interruption: a library that is loading turns it into an ImportError."""
    is_ours = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if not is_ours or threading.current_thread() is not threading.main_thread():
        yield
        return
    pressed = False

    def interrupt(*_: object) -> None:
        nonlocal pressed
        pressed = True
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    except Exception as error:
        if pressed:
            raise KeyboardInterrupt from error
        raise
    finally:
        # While Python shuts down, it would print a KeyboardInterrupt with its traceback.
        signal.signal(signal.SIGINT, signal.SIG_DFL if is_last_work else signal.default_int_handler)


def _prepare_streams() -> None:
    """A closed stream becomes the null device, which also keeps a user's file from getting its descriptor."""
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):  # IPA must survive a pipe, whatever the code page
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _drop_unwritable_output() -> None:
    """Or Python tries to write it again as it exits, and complains."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _say(line: str) -> None:
    with suppress(OSError):  # work goes on although nobody reads about it
        print(line, file=sys.stderr, flush=True)


class _StderrHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        _say(prefix + record.getMessage())
