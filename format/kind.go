package format

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/congeal/congeal/format/obj"
	"github.com/congeal/congeal/format/off"
	"github.com/congeal/congeal/format/picture"
	"github.com/congeal/congeal/format/ply"
	"github.com/congeal/congeal/format/stack"
	"github.com/congeal/congeal/format/stl"
	"github.com/congeal/congeal/format/vtk"
	"github.com/congeal/congeal/internal/names"
	"github.com/congeal/congeal/item"
)

// A form is what a file holds. In a folder of several forms, later ones are preferred.
type form int

const (
	anyForm form = iota // only opening the file tells
	pointForm
	imageForm
	meshForm
)

// A kind is a file format.
type kind struct {
	extension string // the usual one; package names knows the others
	form      form

	// A readable kind has one of read and open. Their errors need not name the file.
	// read is for files that always hold one item, and runs each time the item is wanted.
	read func(f *file) (item.Item, error)
	// open is for files that may hold many. It runs once, in [Open], so it should read little.
	open func(f *file) (contents, error)

	// A writable kind has one of these: for files of one item, of many, or of images with axes, which may copy from a [Source.Detail].
	write       func(w io.Writer, it item.Item) error
	writeAll    func(w io.Writer, items item.Collection) error
	writeSeries func(path string, s stack.Series, like any) error
}

var kinds = []kind{
	pictureKind(".png", picture.WritePNG),
	pictureKind(".jpg", picture.WriteJPEG),
	pictureKind(".pgm", picture.WritePNM),
	pictureKind(".bmp", picture.WriteBMP),
	{extension: ".gif", form: imageForm, open: openGIF, writeAll: writeGIF},
	{extension: ".tif", form: imageForm, open: openTIFF, writeSeries: writeTIFF},
	{extension: ".npy", open: openNPY, writeAll: writeNPY},
	{extension: ".idx", form: imageForm, open: openIDX},
	{extension: ".nii", open: openNIfTI, writeSeries: writeNIfTI},
	{extension: ".nrrd", open: openNRRD, writeSeries: writeNRRD},
	{extension: ".mrc", form: imageForm, open: openMRC, writeSeries: writeMRC},
	{extension: ".zarr", form: imageForm, open: openZarr, writeSeries: writeZarr},
	{extension: ".ply", form: meshForm, read: decoding(ply.Decode), write: encodingMesh(plainPLY)},
	{extension: ".obj", form: meshForm, read: decoding(obj.Decode), write: encodingMesh(obj.Encode)},
	{extension: ".vtk", form: meshForm, read: decoding(vtk.Decode), write: encodingMesh(vtk.Encode)},
	{extension: ".stl", form: meshForm, read: decoding(stl.Decode)},
	{extension: ".off", form: meshForm, read: decoding(off.Decode)},
	{extension: ".csv", form: pointForm, open: openTable, writeAll: writeTable},
	{extension: ".tsv", form: pointForm, open: openTable},
	{extension: ".txt", form: pointForm, open: openText},
	{extension: ".xyz", form: pointForm, open: openTable},
	{extension: ".tps", form: pointForm, open: openLandmarks, writeAll: writeTPS},
	{extension: ".particles", form: pointForm, open: openLandmarks, write: encodingLandmarks(".particles")},
	{extension: ".mrk.json", form: pointForm, open: openLandmarks, write: encodingLandmarks(".mrk.json")},
	{extension: ".fcsv", form: pointForm, open: openLandmarks},
}

func (k kind) readable() bool { return k.read != nil || k.open != nil }

// contents are what an opened file holds.
type contents struct {
	count  int
	stack  bool                           // items are named path#i even if there is only one
	form   form                           // if the kind does not say
	item   func(i int) (item.Item, error) // called from many goroutines
	note   string                         // how the file was read, if it could be read another way
	detail any                            // becomes [Source.Detail]
	ids    []string                       // what the file calls its items, if anything
	planes *planes                        // set if its images have axes
}

func (c contents) id(i int) string {
	if c.ids == nil {
		return ""
	}
	return c.ids[i]
}

// errClutter marks a file that has a known extension but holds no items, such as
// notes.txt. It is passed over in a folder, and an error when named.
var errClutter = errors.New("holds no items")

// clutter makes an error match errClutter, and keeps its message.
type clutter struct{ error }

func (clutter) Is(target error) bool { return target == errClutter }

// kindOf returns the kind of a file name and the extension that says so, or nil.
func kindOf(path string) (*kind, string) {
	own, usual := names.Extension(filepath.Base(path))
	if k := slices.IndexFunc(kinds, func(k kind) bool { return k.extension == usual }); k >= 0 {
		return &kinds[k], own
	}
	return nil, ""
}

// extensions lists the first extension of each kind that passes the test.
func extensions(test func(kind) bool) string {
	var list []string
	for _, k := range kinds {
		if test(k) {
			list = append(list, k.extension)
		}
	}
	return strings.Join(list, " ")
}

// named puts a name before an error, once.
func named(name string, err error) error {
	if pathError, ok := err.(*fs.PathError); ok { //nolint:errorlint // only a bare one repeats the name
		err = pathError.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}
