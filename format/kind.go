package format

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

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

// A kind is a file format. Each file of this package that knows one adds it to kinds.
type kind struct {
	// extensions are the lower-case ends of file names, such as ".png" or ".nii.gz". The longest match wins.
	extensions []string
	form       form

	// A readable kind has one of read and open. Their errors need not name the file.
	// read is for files that always hold one item, and runs each time the item is wanted.
	read func(f *file) (item.Item, error)
	// open is for files that may hold many. It runs once, in [Open], so it should read little.
	open func(f *file) (contents, error)

	// A writable kind has one of write and writeAll, for files of one item or of many.
	write    func(w io.Writer, it item.Item) error
	writeAll func(w io.Writer, items item.Collection) error
}

var kinds []kind

func (k kind) readable() bool { return k.read != nil || k.open != nil }

// contents are what an opened file holds.
type contents struct {
	count  int
	stack  bool                           // items are named path#i even if there is only one
	form   form                           // if the kind does not say
	item   func(i int) (item.Item, error) // called from many goroutines
	note   string                         // how the file was read, if it could be read another way
	detail any                            // becomes [Source.Detail]
}

// errClutter marks a file that has a known extension but holds no items, such as
// notes.txt. It is passed over in a folder, and an error when named.
var errClutter = errors.New("holds no items")

// clutter makes an error match errClutter, and keeps its message.
type clutter struct{ error }

func (clutter) Is(target error) bool { return target == errClutter }

// kindOf returns the kind of a file name and the extension that says so, or nil.
func kindOf(path string) (found *kind, extension string) {
	name := strings.ToLower(filepath.Base(path))
	for i := range kinds {
		for _, e := range kinds[i].extensions {
			if strings.HasSuffix(name, e) && len(e) > len(extension) {
				found, extension = &kinds[i], e
			}
		}
	}
	return found, extension
}

func isVideo(path string) bool {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".wmv", ".mts", ".flv", ".ogv":
		return true
	}
	return false
}

// unknownKind explains why a file is not read.
func unknownKind(path string) error {
	if isVideo(path) {
		quoted := "'" + strings.ReplaceAll("file:"+path, "'", `'\''`) + "'"
		return fmt.Errorf("video is not read; unpack it and give the folder: mkdir frames && ffmpeg -i %s frames/%%06d.png", quoted)
	}
	return fmt.Errorf("not a kind of file that is read; those are %s", extensions(kind.readable))
}

// extensions lists the first extension of each kind that passes the test.
func extensions(test func(kind) bool) string {
	var list []string
	for _, k := range kinds {
		if test(k) {
			list = append(list, k.extensions[0])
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
