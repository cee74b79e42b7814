"""Time a call, or run a command and measure the whole process. Linux only."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

QUOTH = str(Path(sys.executable).with_name("quoth"))
BASELINE = [sys.executable, str(Path(__file__).resolve().with_name("baseline.py"))]


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    output: str
    cpu_seconds: float


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def measure(command: list[str], *, status: int = 0, caps: dict[int, int] | None = None) -> Measured:
    """`output` is the standard output, or the standard error of a command that is meant to fail."""

    def cap() -> None:
        for kind, most in (caps or {}).items():
            resource.setrlimit(kind, (most, most))

    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        began = time.perf_counter()
        _, ended, usage = os.wait4(subprocess.Popen(command, stdout=out, stderr=err, preexec_fn=cap).pid, 0)
        taken = time.perf_counter() - began
        out.seek(0)
        err.seek(0)
        if os.waitstatus_to_exitcode(ended) != status:
            sys.exit(f"Failed: {' '.join(command)}\n{err.read()[-2000:]}")
        output = (err if status else out).read()
        return Measured(taken, usage.ru_maxrss * 1024 / 1e6, output, usage.ru_utime + usage.ru_stime)
