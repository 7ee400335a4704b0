"""Writes stores.zip, the arrays that the tests read, with zarr-python 3. Run it in this folder."""

import pathlib
import tempfile
import zipfile
from typing import Any

import numcodecs
import numpy as np
import zarr
from zarr import codecs

t, y, x = np.indices((3, 20, 30))
values = np.where(t == 1, 9, (37 * t + 3 * y + x // 4) % 251)  # the second image is all the fill value

arrays: dict[str, dict[str, Any]] = {
    "plain": {"zarr_format": 2, "compressors": None, "dtype": "u1"},
    "fortran-gzip": {"zarr_format": 2, "compressors": numcodecs.GZip(), "order": "F", "dtype": ">i2", "chunks": (2, 8, 16)},
    "lz4": {"zarr_format": 2, "compressors": numcodecs.LZ4(), "dtype": "f2"},
    "zlib": {"zarr_format": 2, "compressors": numcodecs.Zlib(), "dtype": "i8"},
    "sharded": {"shards": (2, 20, 32), "chunks": (1, 10, 16), "dtype": "f4"},
    "index-first": {"shards": {"shape": (3, 20, 30), "index_location": "start"}},
    "transposed": {"filters": [codecs.TransposeCodec(order=(1, 2, 0))], "compressors": [codecs.ZstdCodec(), codecs.Crc32cCodec()]},
}
for name, shuffle in [("lz4", 1), ("blosclz", 1), ("blosclz", 0), ("zlib", 0), ("zstd", 2)]:
    arrays[f"blosc-{name}-{shuffle}"] = {"zarr_format": 2, "compressors": numcodecs.Blosc(name, 5, shuffle)}

with tempfile.TemporaryDirectory() as temporary, zipfile.ZipFile("stores.zip", "w", zipfile.ZIP_DEFLATED) as archive:
    root = pathlib.Path(temporary)
    for name, options in arrays.items():
        data = values.astype(options.pop("dtype", "u2"))
        zarr.create_array(root / name, data=data, fill_value=9, **{"chunks": (1, 20, 30), **options})
    for path in sorted(path for path in root.rglob("*") if path.is_file()):
        archive.write(path, path.relative_to(root))
