"""Runs the program: its progress, its errors and Ctrl-C."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Progress = Callable[[str, int, int], None]

# The program saves its progress and tidies up on SIGTERM. It is killed if that takes longer.
GRACE_SECONDS = 10


class Error(RuntimeError):
    """congeal could not do the job, for the reason in the message."""


class UsageError(Error, ValueError):
    """congeal refused the options."""


def program() -> str:
    """CONGEAL_PROGRAM, or else the program that was installed with this package."""
    found = os.environ.get("CONGEAL_PROGRAM") or shutil.which("congeal", path=Path(__file__).parent / "bin")
    if not found:
        raise Error("this package has no congeal program: install it with pip, or name one in CONGEAL_PROGRAM")
    return found


def version() -> str:
    """The program's version, and the kernels that it runs on this processor."""
    return subprocess.run([program(), "version"], capture_output=True, encoding="utf-8", check=True).stdout


@contextmanager
def bar() -> Iterator[Progress]:
    """One bar, relabelled as the work moves on. It appears at the first report, so a short job has none."""
    shown: Any = None

    def update(label: str, done: int, total: int) -> None:
        nonlocal shown
        if shown is None:
            from tqdm.auto import tqdm  # importing it takes longer than many a job

            shown = tqdm(total=total, leave=False, bar_format="{l_bar}{bar}| {elapsed}")
        shown.total, shown.n = total, done
        shown.set_description(label)

    try:
        yield update
    finally:
        if shown is not None:
            shown.close()


def execute(arguments: list[str], progress: bool | Progress, tidy: Callable[[str], str]) -> dict[str, Any]:
    """Runs a command line that has --json, and returns its summary. Messages pass through tidy."""
    said = []
    # In a group of its own the program hears of Ctrl-C only from here. A second signal would kill it at once.
    with (
        tempfile.TemporaryFile() as summary,
        bar() as show,
        subprocess.Popen(
            [program(), *arguments],
            stdin=subprocess.DEVNULL,
            stdout=summary,
            stderr=subprocess.PIPE,
            env=os.environ | {"CONGEAL_PROGRESS": "json"},
            encoding="utf-8",
            errors="replace",
            process_group=0 if os.name == "posix" else None,
        ) as child,
    ):
        try:
            for line in child.stderr or ():
                if not line.startswith('{"label":'):
                    said.append(line)
                elif progress:
                    report = json.loads(line)
                    (show if progress is True else progress)(report["label"], report["done"], report["total"])
            child.wait()
        except BaseException:
            stop(child)
            raise
        if child.returncode == 0:
            summary.seek(0)
            values: dict[str, Any] = json.load(summary)
            return values
    message = re.sub(r"^congeal: |\nSee '.*'\.$", "", tidy("".join(said).strip()), flags=re.MULTILINE)
    raise (UsageError if child.returncode == 2 else Error)(message or f"congeal ended with status {child.returncode}")


def stop(child: "subprocess.Popen[str]") -> None:
    child.terminate()
    try:
        child.communicate(timeout=GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        pass
    finally:  # also on a second Ctrl-C
        child.kill()
        child.wait()
