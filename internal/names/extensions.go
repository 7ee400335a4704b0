package names

import (
	"strings"
)

// formats lists the ends of file names that stand for one format, the usual one first.
var formats = [][]string{
	{".png"}, {".jpg", ".jpeg", ".jpe", ".jfif"}, {".pgm", ".ppm", ".pnm", ".pbm"}, {".bmp"}, {".gif"},
	{".tif", ".tiff", ".btf", ".tf8", ".stk"},
	{".npy"}, {".idx", ".idx.gz", ".idx3", "-ubyte", "-ubyte.gz"},
	{".nii", ".nii.gz"}, {".nrrd", ".seg.nrrd", ".seq.nrrd"}, {".mrc", ".mrcs", ".st", ".ali", ".rec", ".map"}, {".zarr", ".ome.zarr"},
	{".ply"}, {".obj"}, {".vtk"}, {".stl"}, {".off"},
	{".csv"}, {".tsv", ".tab"}, {".txt", ".dat", ".asc"}, {".xyz"},
	{".tps"}, {".particles"}, {".mrk.json"}, {".fcsv"},
	{".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".wmv", ".mts", ".flv", ".ogv"},
	{".nd2"}, {".czi"}, {".lif"}, {".fits", ".fit", ".fts", ".fits.gz", ".fits.fz"}, {".dcm", ".dicom", ".ima"}, {".h5", ".hdf5", ".hdf", ".nwb"},
}

// Extension returns the longest known extension that a path has in any letter case, in lower case,
// and the usual extension of that format: ".jpeg" and ".jpg" for a.JPEG. Both are empty if there is none.
func Extension(path string) (own, usual string) {
	for _, extensions := range formats {
		for _, e := range extensions {
			if len(e) > len(own) && len(e) <= len(path) && strings.EqualFold(path[len(path)-len(e):], e) {
				own, usual = e, extensions[0]
			}
		}
	}
	return own, usual
}
