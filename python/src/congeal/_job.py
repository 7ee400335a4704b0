"""One run of a command: keywords to flags, and the folder that its files live in."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ._inputs import FilePath, Staged, is_path, stage
from ._process import Progress, execute
from ._tables import Columns, write_table

# Options whose value is an item, which Python may give by its index.
ITEM_OPTIONS = {"reference", "from"}
# Options that take a table of the items' names, which Python may give as a value for each item.
LABEL_OPTIONS = {"groups", "truth"}
# Options that take several values with commas between.
LIST_OPTIONS = {"label"}


class Job:
    """The scratch folder lasts as long as the job, which a result keeps alive."""

    def __init__(self, command: str, options: Mapping[str, Any]) -> None:
        self.command, self.options = command, dict(options)
        self.progress: bool | Progress = self.options.pop("progress", True)
        self.kept: FilePath | None = self.options.pop("output", None)
        self.scratch = Path(tempfile.mkdtemp(prefix="congeal-"))
        weakref.finalize(self, shutil.rmtree, self.scratch, ignore_errors=True)
        self.inputs = self.scratch / "in"
        self.inputs.mkdir()
        self.flags: list[str] = []
        self.items = Staged([])
        self.output = self.scratch
        self.summary: dict[str, Any] = {}

    def stage_items(self, items: Any) -> list[str]:
        self.items = stage(items, self.inputs / "items", apart=bool(self.options.get("axes")))
        return self.items.paths

    def file(self, name: str, value: Any) -> str:
        """The one path that stands for a path, a table, or arrays."""
        if isinstance(value, Columns):
            write_table(path := self.inputs / f"{name}.csv", value)
            return str(path)
        paths = stage(value, self.inputs / name).paths
        if len(paths) > 1:
            raise ValueError(f"{name} takes one file or folder, not {len(paths)}")
        return paths[0]

    def flag(self, name: str, value: Any) -> None:
        if value is not None:
            self.flags.append(f"--{name}={self.word(name, value)}")

    def word(self, name: str, value: Any) -> str:
        if isinstance(value, bool | np.bool_):
            return str(value).lower()
        if is_path(value):
            return str(os.fspath(value))
        if name in ITEM_OPTIONS:
            return self.items.name(int(value))
        if np.isscalar(value):
            return str(value)
        if name == "sizes":
            return ",".join(f"{axis}={length}" for axis, length in value.items())
        if name in LIST_OPTIONS:
            return ",".join(map(str, value))
        if name == "landmarks" and isinstance(value, Mapping) and all(isinstance(key, int | np.integer) for key in value):
            rows = [(self.items.name(k), *point) for k, points in value.items() for point in np.asarray(points, float)]
            value = dict(zip(("item", "x", "y", "z"), zip(*rows, strict=True), strict=False))
        if name in LABEL_OPTIONS:
            value = self.by_item(value)
        return self.file(f"{name}-{len(self.flags)}", value)

    def by_item(self, values: Any) -> Columns:
        """A table with the items' names, from one that may lack them or from a single column."""
        is_table = isinstance(values, Mapping) or hasattr(values, "columns")
        columns = dict(values.items()) if is_table else {"group" if self.command != "classify" else "label": list(values)}
        if "name" in columns or not (self.items.in_memory or self.items.files):
            return columns
        count = len(next(iter(columns.values())))
        if self.items.files and count != len(self.items.files):
            raise ValueError(f"there are {count} labels for {len(self.items.files)} items")
        return {"name": [self.items.name(k) for k in range(count)]} | columns

    def run(self, arguments: list[str], output: str) -> "Job":
        """The output gets the given name in the scratch folder, unless the caller has named one to keep."""
        self.output = Path(self.kept).absolute() if self.kept is not None else self.scratch / output
        try:
            for name, value in self.options.items():
                self.flag(name.rstrip("_").replace("_", "-"), value)
            line = [self.command, "--json", f"--output={self.output}", *self.flags, "--", *arguments]
            self.summary = execute(line, self.progress, self.tidy)
        finally:
            shutil.rmtree(self.inputs, ignore_errors=True)
            self.options, self.progress = {}, False  # a result need not keep them alive
        return self

    def tidy(self, text: str) -> str:
        """Without the scratch folder in its paths."""
        return text.replace(f"{self.inputs}{os.sep}", "").replace(f"{self.scratch}{os.sep}", "")
