"""CSV to columns and back, and the columns that hold matrices."""

import csv
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Table = dict[str, Array]
"""Columns by name, which `pandas.DataFrame` takes as they are."""


@runtime_checkable
class Columns(Protocol):
    """A dict of columns, or a pandas DataFrame."""

    def items(self) -> Iterable[tuple[Any, Any]]: ...


# These hold users' words, which stay text even if they look like numbers.
TEXT_COLUMNS = {"name", "status", "label", "example", "flags"}

# Where each entry of a 4 x 4 matrix is in transforms.csv. A 3 x 3 one has no third row or column.
ENTRIES = [
    ["m00", "m01", "x_from_z", "m02"],
    ["m10", "m11", "y_from_z", "m12"],
    ["z_from_x", "z_from_y", "z_from_z", "z_shift"],
    ["m20", "m21", "", "m22"],
]


def read_table(path: Path, tidy: Callable[[str], str] = str) -> Table:
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        header, *rows = csv.reader(file)
    text = TEXT_COLUMNS | ({"runner_up"} if "label" in header else set())
    return {name: column([row[k] for row in rows], name in text, tidy) for k, name in enumerate(map(unguarded, header))}


def column(cells: list[str], is_text: bool, tidy: Callable[[str], str]) -> Array:
    """Integers, floats with NaN for an empty cell, booleans, or else text."""
    if not is_text:
        for parse in (int, lambda cell: float(cell or "nan"), {"true": True, "false": False, "": False}.__getitem__):
            try:
                return np.array([parse(cell) for cell in cells])
            except (ValueError, KeyError):
                continue
    return np.array([tidy(unguarded(cell)) for cell in cells])


def unguarded(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running it as a formula."""
    return cell[1:] if re.match(r"'+[=+\-@#\s]", cell) else cell


def write_table(path: Path, columns: Columns) -> None:
    names, values = zip(*columns.items(), strict=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([names, *zip(*values, strict=True)])


def entry_names(size: int) -> list[list[str]]:
    kept = [0, 1, 2, 3] if size == 4 else [0, 1, 3]
    return [[ENTRIES[i][j] for j in kept] for i in kept]


def matrices(table: Table) -> Array:
    """(T, D+1, D+1), from the columns of transforms.csv or from a pose's m00 to m23."""
    if "m03" in table:
        names = [[f"m{i}{j}" for j in range(4)] for i in range(4)]
    elif "m02" in table:
        names = entry_names(4 if "z_from_z" in table else 3)
    else:
        names = [["m00", "m01"], ["m10", "m11"]]
    found = np.tile(np.eye(len(names)), (len(table["m00"]), 1, 1))
    for i, j in np.ndindex(found.shape[1:]):
        if names[i][j] in table:
            found[:, i, j] = table[names[i][j]]
    return found


def matrix_columns(transforms: Array) -> Table:
    """The columns of transforms.csv for (T, 2, 3), (T, 3, 3), (T, 3, 4) or (T, 4, 4)."""
    if transforms.shape[1:] not in {(2, 3), (3, 3), (3, 4), (4, 4)}:
        raise ValueError(f"transforms must be (T, 2, 3), (T, 3, 3), (T, 3, 4) or (T, 4, 4), not {transforms.shape}")
    size = transforms.shape[2]
    if transforms.shape[1] == size and (transforms[:, -1] == np.eye(size)[-1]).all():
        transforms = transforms[:, :-1]
    if transforms.shape[1] == 4:
        raise ValueError("a 4 x 4 transform must have the last row 0, 0, 0, 1")
    names = entry_names(size)
    return {names[i][j]: transforms[:, i, j] for i, j in np.ndindex(transforms.shape[1:])}


def numbered(table: Table, prefix: str) -> Array:
    """(T, K), from the columns prefix1 to prefixK."""
    names = [name for name in table if re.fullmatch(rf"{prefix}\d+", name)]
    return np.array([table[name] for name in names], float).reshape(len(names), len(table["name"])).T
