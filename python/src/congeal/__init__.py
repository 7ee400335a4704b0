"""Align images, volumes, point sets or meshes jointly, and learn how they vary.

Each function runs the command of its name. Items are an array, a list of arrays or meshes, a path, or a list of
paths. Each option of the command is a keyword, with underscores for hyphens: `python -m congeal align --help`
lists those of `align`, and `--as` is `as_`. Two keywords are Python's own:

- `output` keeps the command's files at that path. Otherwise they last as long as the result.
- `progress` is True for a bar, False for none, or a function of a label, the work done and its total.
"""

from ._commands import (
    align,
    apply,
    classify,
    density,
    discover,
    distance,
    draw,
    fields,
    fit,
    match,
    morph,
    project,
    sample,
    track,
    transfer,
)
from ._process import Error, UsageError, version
from ._results import Alignment, Discovery, Fit, Labels, Matching, Result, Sample, StatusWarning, Track

__all__ = [
    "Alignment",
    "Discovery",
    "Error",
    "Fit",
    "Labels",
    "Matching",
    "Result",
    "Sample",
    "StatusWarning",
    "Track",
    "UsageError",
    "align",
    "apply",
    "classify",
    "density",
    "discover",
    "distance",
    "draw",
    "fields",
    "fit",
    "match",
    "morph",
    "project",
    "sample",
    "track",
    "transfer",
    "version",
]
