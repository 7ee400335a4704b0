"""A function for each command."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._inputs import FilePath, Item, Items, is_path, stage
from ._job import Job
from ._results import Alignment, Discovery, Fit, Labels, Matching, Result, Sample, Track, load, load_each, warn_of
from ._tables import Array, Columns, Table, matrix_columns, read_table

Model = Fit | FilePath
Transforms = Alignment | Track | FilePath | ArrayLike

# The options of align that say how images are read and written, which apply needs too.
MOVING_OPTIONS = {
    "as_",
    "axes",
    "sizes",
    "series",
    "label",
    "skip_unreadable",
    "crop",
    "fill",
    "interpolation",
    "threads",
    "progress",
}


def align(items: Items, *, model: Alignment | FilePath | None = None, **options: Any) -> Alignment:
    """Brings images, frames or volumes into one frame. With a model, it is the frame of that earlier run.

    Often useful: transform="rigid", warp=True, reference=0, axes="TZYX", crop=True.
    """
    job = Job("align", options)
    job.flag("model", model.path / "alignment.congeal" if isinstance(model, Alignment) else model)
    items = listed(items)
    paths = job.stage_items(items)
    if job.items.is_array and not options.get("results_only"):
        job.options.setdefault("stack_format", "npy")
    if not job.items.in_memory:  # the working folder may change before they are moved
        items = [os.path.abspath(path) for path in paths]
    moving = {name: value for name, value in options.items() if name in MOVING_OPTIONS}
    return Alignment(job.run(paths, "out"), lambda found: apply(found, items, **moving))


def apply(transforms: Transforms, items: Items | Columns, **options: Any) -> Any:
    """Moves other images, labels or points into the common frame, or with inverse=True back.

    An array gives an array, and a list a list, unless it holds like planes. A table of points with a frame
    column gives a table. Files give one array, or with `output` the path that was written.
    """
    job = Job("apply", options)
    arguments = [transforms_file(job, "transforms", transforms)]
    if isinstance(items, Columns):
        return read_table(job.run([*arguments, job.file("points", items)], "moved.csv").output)
    paths = job.stage_items(items)
    if job.items.in_memory and job.items.files:
        return load_each(job.run(arguments + paths, "moved").output)
    is_table = Path(paths[0]).suffix.lower() in {".csv", ".tsv", ".txt"}
    return read(job.run(arguments + paths, "moved.csv" if is_table else "moved.npy").output)


def fields(transforms: Transforms, output: FilePath, *, item: str | int | Iterable[str | int] = (), **options: Any) -> Path:
    """Writes each item's whole transform as a displacement field, for ITK, ANTs or Slicer, and returns the folder.

    `item` lists the names of those to write, or with a result their indices; the default is all that are ok.
    """
    job = Job("fields", options | {"output": output})
    for chosen in [item] if isinstance(item, str | int) else item:
        if isinstance(transforms, Result) and not isinstance(chosen, str):
            chosen = read_table(Path(transforms_file(job, "transforms", transforms)))["name"][chosen]
        job.flag("item", str(chosen))
    return job.run([transforms_file(job, "transforms", transforms)], "").output


def fit(items: Items, **options: Any) -> Fit:
    """Finds what corresponds to what in images, point sets or meshes, and learns how they vary.

    Often useful: modes=10, points=500, mirror=True, pose="rigid", groups=[a label for each item].
    """
    job = Job("fit", options)
    return Fit(job.run(job.stage_items(items), "out"))


def project(model: Model, items: Items, **options: Any) -> Fit:
    """Fits new items to a model, and ranks the odd ones."""
    job = Job("project", options)
    return Fit(job.run([model_file(model), *job.stage_items(items)], "out"))


def draw(model: Model, *, scores: ArrayLike | FilePath | None = None, **options: Any) -> Any:
    """Draws a model's mean, or mode=K, sample=COUNT, or each row of (T, K) scores: an array of images or point sets."""
    job = Job("draw", options)
    if scores is None or is_path(scores):
        job.flag("scores", scores)
    else:
        job.flag("scores", {f"pc{k + 1}": column for k, column in enumerate(np.atleast_2d(np.asarray(scores, float)).T)})
    return read(job.run([model_file(model)], "drawn.npy").output)


def transfer(model: Model, items: Items, landmarks: Mapping[Any, ArrayLike | FilePath], **options: Any) -> Any:
    """Carries landmarks to all items, as (T, L, D). They are given by the index or name of each item that has them."""
    job = Job("transfer", options)
    paths = job.stage_items(items)
    for source, marks in landmarks.items():
        job.flag("from", source)
        job.flag("landmarks", marks)
    job.run([model_file(model), *paths], "landmarks.npy")
    warn_of(list(job.summary["flagged"].values()))
    return read(job.output)


def morph(a: Item, b: Item, *, model: Model | None = None, **options: Any) -> Any:
    """Turns one item into another by moving its parts, and returns the frames."""
    job = Job("morph", options)
    job.flag("model", model and model_file(model))
    return read(job.run([job.file("a", a), job.file("b", b)], "morph.npy").output)


def track(model: Model, frames: Items, **options: Any) -> Track:
    """Follows the object of a model of photographs through frames."""
    job = Job("track", options)
    return Track(job.run([model_file(model), *job.stage_items(frames)], "out"))


def match(a: ArrayLike | FilePath, b: ArrayLike | FilePath, **options: Any) -> Matching:
    """Pairs the rows of two sets of points at the least total squared distance, exactly."""
    job = Job("match", options)
    sets = [job.file(name, points if is_path(points) else np.asarray(points, float)) for name, points in (("a", a), ("b", b))]
    return Matching(job.run(sets, "pairs.csv"))


def distance(items: Items, *, model: Model | None = None, **options: Any) -> Any:
    """Measures all pairs of items, as (T, T)."""
    job = Job("distance", options)
    job.flag("model", model and model_file(model))
    return read(job.run(job.stage_items(items), "distances.npy").output)


def density(transforms: Transforms, *, at: Transforms | None = None, **options: Any) -> Array:
    """The log density of each transform without its own kernel, or of those in `at`. It is NaN where a row is not ok."""
    job = Job("density", options)
    if at is not None:
        job.flag("at", transforms_file(job, "at", at))
    return read_table(job.run([transforms_file(job, "transforms", transforms)], "density.csv").output)["log_density"]


def classify(
    items: Items, examples: Mapping[Any, Items] | FilePath, *, transforms: Transforms | None = None, **options: Any
) -> Labels:
    """Labels items from one or a few examples of each class: a folder, or a dict from each class to an item or a list.

    Often useful: together=True, reject=0.05, truth=[a label for each item], report=True.
    """
    job = Job("classify", options)
    if transforms is not None:
        job.flag("transforms", transforms_file(job, "transforms", transforms))
    classes = {}
    if isinstance(examples, Mapping):
        classes = {str(key): key for key in examples}
        examples = write_examples(examples, job.inputs / "examples")
    job.flag("examples", examples)
    return Labels(job.run(job.stage_items(items), "labels.csv"), classes)


def discover(items: Items, **options: Any) -> Discovery:
    """Sorts unlabelled glyphs, silhouettes or shapes into groups, as many as classes=K or as the data suggest."""
    job = Job("discover", options)
    return Discovery(job.run(job.stage_items(items), "out"))


def sample(**options: Any) -> Sample:
    """A few handwritten digits to try the other functions on."""
    job = Job("sample", options).run([], "sample")
    labels = read_table(job.output / "digits.csv")["label"].astype(int)
    return Sample(np.load(job.output / "threes.npy"), np.load(job.output / "digits.npy"), labels)


def listed(items: Any) -> Any:
    """Items that can be gone through twice."""
    return list(items) if hasattr(items, "__next__") else items


def read(path: Path) -> Array | Table | Path:
    """What a command wrote, or where if the caller chose a format that NumPy does not read."""
    suffix = path.suffix.lower()
    return load(path) if suffix == ".npy" else read_table(path) if suffix == ".csv" else path


def model_file(model: Model) -> str:
    if isinstance(model, Fit) and not (model.path / "model.congeal").exists():
        raise ValueError("this result has no model: it is from project, or its files are gone")
    return str(model.path) if isinstance(model, Fit) else os.fspath(model)


def transforms_file(job: Job, name: str, transforms: Any) -> str:
    if isinstance(transforms, Result):
        return str(transforms.path / transforms._table_name)
    return job.file(name, transforms if is_path(transforms) else matrix_columns(np.asarray(transforms, float)))


def write_examples(examples: Mapping[Any, Items], folder: Path) -> Path:
    """A folder for each class."""
    for key, items in examples.items():
        label = str(key)
        if not label or label.startswith(".") or Path(label).name != label:
            raise ValueError(f"the class {label!r} cannot be the name of a folder")
        (own := folder / label).mkdir(parents=True)
        staged = stage(items, own / "example")
        for k, path in enumerate(map(Path, staged.files or staged.paths)):
            place = own / f"{k}-{path.name}"
            if path.is_relative_to(own):
                path.rename(place)
            else:
                place.write_bytes(path.read_bytes())
    return folder
