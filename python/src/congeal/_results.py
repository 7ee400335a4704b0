"""What the commands return."""

import html
import inspect
import shutil
import warnings
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ._inputs import FilePath
from ._job import Job
from ._tables import Array, Table, matrices, numbered, read_table


class StatusWarning(UserWarning):
    """Some items have a status other than ok, so their numbers need a look."""


def warn_of(statuses: list[str], stacklevel: int = 3) -> None:
    if counts := Counter(status for status in statuses if status != "ok"):
        listed = ", ".join(f"{count} {status}" for status, count in counts.most_common())
        warnings.warn(f"some items are not ok: {listed}", StatusWarning, stacklevel=stacklevel)


def load(path: Path) -> Array:
    """Maps a .npy file, whose pages are read as they are used. Changes to the array stay in memory."""
    return np.asarray(np.load(path, mmap_mode="c"))


def load_each(folder: Path) -> list[Array]:
    """The arrays that stand for a list of them, whose files are numbered. There may be too many to map."""
    return [np.load(path) for path in sorted(folder.glob("*.npy"), key=lambda path: int(path.stem.rpartition("_")[2]))]


class Result:
    """A command's table, with a row for each item in input order, and its files. In a notebook it shows its report."""

    _table_name = ""
    table: Table
    """The columns by name; `pandas.DataFrame(result.table)` makes a frame of them."""
    summary: dict[str, Any]
    """What the command prints under --json."""
    path: Path
    """The command's output. Unless `output` named it, it is deleted with this result."""

    def __init__(self, job: Job) -> None:
        self._job, self.summary, self.path = job, job.summary, job.output
        self.table = read_table(self.path / self._table_name, job.tidy)
        warn_of(list(self.table.get("status", [])), stacklevel=4)

    @property
    def ok(self) -> Array:
        """(T,): whether each item's numbers can be used without looking at it."""
        return np.array([status == "ok" for status in self.table["status"]])

    @property
    def report(self) -> Path | None:
        """The page that shows the result, if one was written."""
        return Path(self.summary["report"]) if "report" in self.summary else None

    def save(self, path: FilePath) -> None:
        """Copies the command's output to a path that does not exist yet."""
        if self.path.is_dir():
            shutil.copytree(self.path, path)
            return
        with self.path.open("rb") as source, open(path, "xb") as copy:
            shutil.copyfileobj(source, copy)

    def __getstate__(self) -> dict[str, Any]:
        """A copy may outlive the files, so it takes all the arrays along."""
        arrays = [name for name, member in inspect.getmembers(type(self)) if isinstance(member, cached_property)]
        return vars(self) | {name: getattr(self, name) for name in arrays} | {"_move": None}

    def __repr__(self) -> str:
        return self._job.tidy("\n".join(self.summary["summary"]))

    def _repr_html_(self) -> str | None:
        if self.report is None or not self.report.exists():
            return None
        # Without a base of its own, a link to a heading would load the notebook into the frame.
        page = self._job.tidy(self.report.read_text(encoding="utf-8")).replace("<meta ", '<base href="about:srcdoc"><meta ', 1)
        page = html.escape(page)
        return (
            f'<iframe sandbox="allow-scripts allow-downloads" style="width:100%;height:48em;border:0" srcdoc="{page}"></iframe>'
        )


class Posed(Result):
    @cached_property
    def transforms(self) -> Array:
        """(T, 3, 3), or (T, 4, 4) in 3-D: the map of (x, y, 1) or (x, y, z, 1) from the common frame to each item."""
        return matrices(self.table)


class Alignment(Posed):
    """The result of `align`. With `warp=True` the matrices are only part of each map, and `apply` applies the whole."""

    _table_name = "transforms.csv"

    def __init__(self, job: Job, move: Callable[["Alignment"], Array | list[Array]]) -> None:
        super().__init__(job)
        self._move = move

    @cached_property
    def aligned(self) -> Any:
        """The items in the common frame: an array, or a list of them if they came as a list and are not like planes."""
        if (stack := self.path / "aligned.npy").exists():
            return load(stack)
        return (self._job.items.in_memory and load_each(self.path / "aligned")) or self._move(self)


class Scored(Posed):
    @cached_property
    def scores(self) -> Array:
        """(T, K): each item's coefficient on each mode."""
        return numbered(self.table, "pc")


class Fit(Scored):
    """The result of `fit` or `project`. That of `fit` serves as the model of other functions."""

    _table_name = "scores.csv"

    @cached_property
    def points(self) -> Array:
        """(T, N, D), in each item's own coordinates. Row j is the same place on all items."""
        return load(self.path / "points.npy")

    @cached_property
    def aligned(self) -> Array:
        """The points in the common frame."""
        return load(self.path / "aligned.npy")

    @cached_property
    def missing(self) -> Array:
        """(T, N): the places that a partial specimen lacks, whose points are the model's estimate."""
        path = self.path / "missing.npy"
        return load(path).astype(bool) if path.exists() else np.zeros(self.points.shape[:2], bool)


class Track(Scored):
    """The result of `track`."""

    _table_name = "track.csv"


class Discovery(Posed):
    """The result of `discover`."""

    _table_name = "groups.csv"

    @cached_property
    def groups(self) -> Array:
        """(T,): each item's group, from 1, or 0 if it has none."""
        return np.asarray(np.nan_to_num(self.table["group"]), int)


class Labels(Result):
    """The result of `classify`."""

    def __init__(self, job: Job, classes: dict[str, Any]) -> None:
        super().__init__(job)
        self._classes = classes

    @cached_property
    def labels(self) -> Array:
        """(T,): each item's class, as the key that `examples` has for it, or None."""
        return np.array([self._classes.get(label, label or None) for label in self.table["label"].tolist()])


class Matching(Result):
    """The result of `match`."""

    @cached_property
    def pairs(self) -> Array:
        """(N, 2): a row of the first set, and its row of the second."""
        return np.column_stack([self.table["a"], self.table["b"]])

    @property
    def cost(self) -> float:
        """The sum of the pairs' squared distances."""
        return float(self.summary["cost"])


class Sample(NamedTuple):
    """Handwritten digits from MNIST (LeCun and Cortes, CC BY-SA 3.0)."""

    threes: Array
    digits: Array
    labels: Array
    """The true class of each of the digits."""
