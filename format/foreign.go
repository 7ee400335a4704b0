package format

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/congeal/congeal/internal/names"
)

const (
	bioFormats = " is not read; convert it to OME-TIFF with Bio-Formats: bfconvert FILE movie.ome.tif"
	toArray    = ` is not read; save its array with: python -c "import sys, numpy, `
)

// foreign has the formats that people bring and that are not read, each with the line that converts it.
var foreign = map[string]string{
	".mp4":  "video is not read; unpack it and give the folder: mkdir frames && ffmpeg -i URL frames/%06d.png",
	".nd2":  "Nikon's ND2" + bioFormats,
	".czi":  "Zeiss's CZI" + bioFormats,
	".lif":  "Leica's LIF" + bioFormats,
	".fits": "FITS" + toArray + `astropy.io.fits as f; numpy.save('frames.npy', f.getdata(sys.argv[1]))" FILE`,
	".h5":   "HDF5" + toArray + `h5py; numpy.save('frames.npy', h5py.File(sys.argv[1])[sys.argv[2]])" FILE DATASET`,
	".dcm":  "DICOM is not read; convert each series to NIfTI: mkdir volumes && dcm2niix -z y -o volumes FOLDER",
}

// refusal says how to convert a file of a foreign format, and is nil for any other.
func refusal(path string) error {
	_, extension := names.Extension(path)
	if extension == "" && isDICOM(path) {
		extension = ".dcm"
	}
	if foreign[extension] == "" {
		return nil
	}
	quote := func(word string) string {
		if strings.HasPrefix(word, "-") {
			word = "./" + word
		}
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return errors.New(strings.NewReplacer("FILE", quote(path), "FOLDER", quote(filepath.Dir(path)), "URL", quote("file:"+path)).Replace(foreign[extension]))
}

// isDICOM looks for the mark after the preamble, since scanners give their files no extension.
func isDICOM(path string) bool {
	var mark [4]byte
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		_, _ = reopened(path).ReadAt(mark[:], 128) // a short file has no mark
	}
	return string(mark[:]) == "DICM"
}

// unknownKind explains why a file is not read.
func unknownKind(path string) error {
	return cmp.Or(refusal(path), fmt.Errorf("not a kind of file that is read; those are %s", extensions(kind.readable)))
}
