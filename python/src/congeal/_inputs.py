"""Puts arrays and meshes in files that the program reads."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from ._tables import Array

FilePath = str | os.PathLike[str]


@runtime_checkable
class Mesh(Protocol):
    """Anything with (V, 3) vertices and (F, 3) faces, such as a trimesh.Trimesh."""

    @property
    def vertices(self) -> Any: ...
    @property
    def faces(self) -> Any: ...


Item = FilePath | ArrayLike | Mesh
Items = Item | Sequence[Item]


@dataclass
class Staged:
    """Items as the program's arguments."""

    paths: list[str]
    files: list[str] | None = None
    """The file of each item, if each has its own."""
    in_memory: bool = True
    """The items came as arrays or meshes."""
    count: int = 0
    """How many there are, if that is known."""

    def name(self, index: int) -> str:
        """What the program calls an item."""
        if self.files:
            return self.files[index]
        return f"{self.paths[0]}#{index + self.count if index < 0 else index}"

    @property
    def is_array(self) -> bool:
        return self.in_memory and self.files is None


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def stage(items: Any, stem: Path, *, apart: bool = False) -> Staged:
    """Writes what is not yet in a file at the path stem, plus an extension. With apart, a list never becomes one array."""
    if is_path(items):
        return Staged([os.fspath(items)], in_memory=False)
    if isinstance(items, Mesh):
        return Staged([write_mesh(items, stem)])
    if any(hasattr(items, mark) for mark in ("shape", "__array__", "__array_interface__")):
        items = array_like(items)
        return Staged([mapped_file(items) or write_item(items, stem)], count=next(iter(items.shape), 0))
    items = list(items)
    if not items:
        raise ValueError("there are no items")
    if all(map(is_path, items)):
        paths = list(map(os.fspath, items))
        return Staged(paths, paths if len(paths) > 1 else None, in_memory=False)
    if any(map(is_path, items)):
        raise TypeError("give either paths or arrays, not both")
    if not any(isinstance(item, Mesh) for item in items):
        items = list(map(array_like, items))
        # Rows make one set of points, and like planes one stack. An item with more axes is plainer alone.
        if len({(item.shape, item.dtype) for item in items}) == 1 and len(items[0].shape) == 2 and not apart:
            return Staged([write_stack(items, len(items), stem)], count=len(items))
        if len(items[0].shape) < 2:
            return Staged([write_item(np.array(items), stem)])
    stem.mkdir()
    return Staged([str(stem)], [write_item(item, stem / str(k)) for k, item in enumerate(items)])


def array_like(value: Any) -> Any:
    """What has a shape and a type is left as it is, for it may be on disk."""
    return value if hasattr(value, "shape") and hasattr(value, "dtype") else np.asarray(value)


def write_item(item: Any, stem: Path) -> str:
    if isinstance(item, Mesh):
        return write_mesh(item, stem)
    if not isinstance(item, np.ndarray) and len(item.shape) > 2:  # HDF5, Zarr and Dask arrays may not fit in memory
        return write_stack((item[k] for k in range(item.shape[0])), item.shape[0], stem)
    path = f"{stem}.npy"
    np.save(path, numbers(item), allow_pickle=False)
    return path


def numbers(values: Any) -> Array:
    if np.ma.is_masked(values):
        raise TypeError("a masked array must be filled first, as by filled(np.nan)")
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"congeal takes arrays of real numbers, not of {array.dtype}")
    return array


def write_stack(parts: Iterable[Any], count: int, stem: Path) -> str:
    """Writes like arrays as one, holding only one of them at a time."""
    path = f"{stem}.npy"
    with open(path, "wb") as file:
        for k, part in enumerate(map(numbers, parts)):
            if k == 0:
                header = {"descr": part.dtype.str, "fortran_order": False, "shape": (count, *part.shape)}
                np.lib.format.write_array_header_1_0(file, header)
            file.write(np.ascontiguousarray(part).data)
    return path


def mapped_file(array: Any) -> str | None:
    """The .npy file that an array maps whole and as it is, which needs no copy."""
    if not isinstance(array, np.memmap) or array.mode == "c" or not str(array.filename).endswith(".npy"):
        return None
    try:
        whole = np.load(str(array.filename), mmap_mode="r")
    except (OSError, ValueError):  # it has been deleted, or is not what its name says
        return None
    if any(getattr(whole, part) != getattr(array, part) for part in ("shape", "dtype", "strides", "offset")):
        return None
    array.flush()
    return str(array.filename)


def write_mesh(mesh: Mesh, stem: Path) -> str:
    vertices, faces = np.asarray(mesh.vertices, "<f8"), np.asarray(mesh.faces)
    if vertices.shape[1:] != (3,) or faces.shape[1:] != (3,):
        raise ValueError(f"a mesh needs (V, 3) vertices and (F, 3) faces, not {vertices.shape} and {faces.shape}")
    triangles = np.empty(len(faces), [("count", "u1"), ("corners", "<i4", 3)])
    triangles["count"], triangles["corners"] = 3, faces
    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"element vertex {len(vertices)}",
        *(f"property double {axis}" for axis in "xyz"),
        f"element face {len(faces)}",
        "property list uchar int vertex_indices",
        "end_header\n",
    ]
    path = f"{stem}.ply"
    with open(path, "wb") as file:
        file.writelines(["\n".join(header).encode(), vertices.tobytes(), triangles.tobytes()])
    return path
