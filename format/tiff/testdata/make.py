"""Writes the fixtures with tifffile, Pillow and OpenCV. Their samples follow value() in reader_test.go."""

import cv2
import numpy as np
from PIL import Image
from tifffile import TiffWriter, imwrite


def pixels(axes, dtype, h=5, w=7, **lengths):
    lengths = {"t": 1, "z": 1, "c": 1, **lengths}
    t, z, c, y, x = np.indices((lengths["t"], lengths["z"], lengths["c"], h, w))
    values = (37 * t + 19 * z + 53 * c + 3 * y + x * x + x * y) % 251
    if dtype != "u1":
        values = values * 129 - (0 if dtype[0] == "u" else 20000)
    order = axes.lower().replace("s", "c")
    return np.einsum(f"tzcyx->{order}", values).astype(dtype)


grey = {"photometric": "minisblack"}
imwrite("plain.tif", pixels("TYX", "u2", t=3), metadata=None, rowsperstrip=2, **grey)
imwrite("big-tiled-deflate.tif", pixels("TYX", "i2", 20, 35, t=2), bigtiff=True, byteorder=">", tile=(16, 16), compression="zlib", predictor=True, **grey)
imwrite("rgb-predictor.tif", pixels("TYXS", "u2", t=2, c=3), compression="zlib", predictor=True, photometric="rgb")
imwrite("planar-tiled.tif", pixels("TSYX", "u1", 18, 18, t=2, c=3), tile=(16, 16), photometric="rgb", planarconfig="separate")
imwrite("int64.tif", pixels("TYX", "i8", t=2), **grey)
imwrite("float64.tif", pixels("TYX", "f8", t=2), byteorder=">", **grey)
imwrite("shaped-ctyx.tif", pixels("CTYX", "u1", t=3, c=2), metadata={"axes": "CTYX"}, **grey)
imwrite("shaped-unnamed.tif", pixels("TCYX", "u1", t=3, c=2), **grey)
imwrite("imagej.tif", pixels("TZCYX", "f4", t=2, z=3, c=2), imagej=True, byteorder=">", resolution=(4, 4), metadata={"axes": "TZCYX", "unit": "um", "spacing": 2.5, "Info": "kept"})
imwrite("imagej-one-directory.tif", pixels("TCYX", "u2", t=4, c=2), imagej=True, truncate=True, metadata={"axes": "TCYX"})
imwrite("imagej-slices.tif", pixels("TYX", "u1", t=5), imagej=True, metadata={"axes": "ZYX"})
imwrite("imagej-channels.tif", pixels("CYX", "u1", c=5), imagej=True)
imwrite("appended.tif", pixels("CYX", "u1", c=2), metadata={"axes": "CYX"}, **grey)
imwrite("appended.tif", pixels("TCYX", "u1", t=2, c=2)[1], metadata={"axes": "CYX"}, append=True, **grey)
imwrite("czt.ome.tif", pixels("CTZYX", "u1", t=3, z=2, c=2), metadata={"axes": "CTZYX", "PhysicalSizeX": 0.25}, **grey)
with TiffWriter("positions.ome.tif") as positions:
    positions.write(np.zeros((2, 4, 4), "u1"), metadata={"axes": "TYX"}, **grey)
    positions.write(pixels("TYX", "u1", t=3), metadata={"axes": "TYX", "PhysicalSizeX": 0.25}, **grey)
Image.fromarray(pixels("YX", "u1", 90, 120)).save("lzw.tif", compression="tiff_lzw")
Image.fromarray(pixels("YXS", "u1", c=3)).save("packbits.tif", compression="packbits")
Image.fromarray(pixels("YX", "u1", 9, 21) > 127).save("fax.tif", compression="group4")
cv2.imwrite("float-predictor.tif", pixels("YX", "f4"), [cv2.IMWRITE_TIFF_COMPRESSION, 5, cv2.IMWRITE_TIFF_PREDICTOR, 3])
