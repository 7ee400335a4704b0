"""Times a command line as a Python user would run it, on arrays in memory, and prints the seconds."""

import sys
from typing import Any

import numpy as np
import tifffile

import congeal
from timing import fastest


def value(word: str) -> Any:
    """The array that a word names, or else the word."""
    path, _, index = word.partition("#")
    if not path.endswith((".npy", ".tif")):
        return word
    array = np.load(path) if path.endswith(".npy") else tifffile.imread(path)
    return array[int(index)] if index else array


def main() -> None:
    command, *words = sys.argv[1:]
    output = words.index("-o")
    arguments, flags = [value(word) for word in words[:output]], " ".join(words[output + 2 :]).split("--")[1:]
    options: dict[str, Any] = {name.replace("-", "_"): next(iter(given), True) for name, *given in map(str.split, flags)}
    if command == "transfer":
        arguments = [arguments[0], arguments[1:], {options.pop("from"): options.pop("landmarks")}]
    print(fastest(lambda: getattr(congeal, command)(*arguments, progress=False, **options)))


if __name__ == "__main__":
    main()
