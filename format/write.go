package format

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/congeal/congeal/format/picture"
	"github.com/congeal/congeal/internal/output"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

// CanWrite returns an error unless [Write] knows the extension of path, so that a long job can fail first.
func CanWrite(path string) error {
	if k, _ := kindOf(path); k != nil && k.writable() || isFolderName(path) {
		return nil
	}
	return fmt.Errorf("%s: not a kind of file that is written; those are %s, or no extension for a folder", path, extensions(kind.writable))
}

func (k kind) writable() bool { return k.write != nil || k.writeAll != nil || k.writeSeries != nil }

func isFolderName(path string) bool { return filepath.Ext(filepath.Clean(path)) == "" }

// Write writes items in the format that the extension of path names, and returns the files that it made.
//
// Where a file holds one item and there are many, they are numbered from 0: out.png becomes out-00.png,
// out-01.png and so on. A path with no extension becomes a folder of numbered PNG, CSV or PLY files.
// The frames of a clip count as items.
func Write(path string, items item.Collection) ([]string, error) {
	if err := CanWrite(path); err != nil {
		return nil, err
	}
	if items.Len() == 0 {
		return nil, fmt.Errorf("%s: there is nothing to write", path)
	}
	first, err := items.Item(0)
	if err != nil {
		return nil, err
	}
	if first.Clip != nil {
		if items, err = framesOf(items); err != nil {
			return nil, err
		}
		first.Image = first.Clip[0]
	}
	k, extension := kindOf(path)
	stem := path[:len(path)-len(extension)] + "-"
	switch {
	case isFolderName(path):
		stem, extension = filepath.Clean(path)+string(filepath.Separator), usualExtension(first)
		if k, _ = kindOf(extension); k == nil {
			return nil, CanWrite(extension)
		}
		err = os.MkdirAll(path, 0o777)
	case k.writeSeries != nil:
		return []string{path}, writeSource(context.Background(), path, Source{Count: items.Len()}, items, nil)
	case k.writeAll != nil || items.Len() == 1:
		return []string{path}, k.writeFile(path, items)
	}
	if err == nil && first.Image != nil {
		items, err = scaledAlike(items, first.Image.Type)
	}
	if err != nil {
		return nil, err
	}
	return k.writeNumbered(stem, extension, items)
}

func usualExtension(it item.Item) string {
	switch {
	case it.Image != nil:
		return ".png"
	case it.Mesh != nil:
		return ".ply"
	}
	return ".csv"
}

func (k kind) writeNumbered(stem, extension string, items item.Collection) ([]string, error) {
	paths, digits := make([]string, items.Len()), len(strconv.Itoa(items.Len()-1))
	return paths, parallel.For(context.Background(), len(paths), func(i int) error {
		it, err := items.Item(i)
		if err != nil {
			return err
		}
		paths[i] = fmt.Sprintf("%s%0*d%s", stem, digits, i, extension)
		return k.writeFile(paths[i], item.List{it})
	})
}

func (k kind) writeFile(path string, items item.Collection) error {
	return output.Create(path, func(w io.Writer) error { return k.encode(w, items) })
}

func (k kind) encode(w io.Writer, items item.Collection) error {
	if k.writeAll != nil {
		return k.writeAll(w, items)
	}
	it, err := items.Item(0)
	if err != nil {
		return err
	}
	return k.write(w, it)
}

// framesOf returns the frames of all the clips in turn.
func framesOf(clips item.Collection) (frames item.List, err error) {
	for i := range clips.Len() {
		it, err := clips.Item(i)
		if err != nil {
			return nil, err
		}
		frames = append(frames, item.Images(it.Clip...)...)
	}
	return frames, nil
}

// scaledAlike brings images of a type that pictures lack to 8 bits, all on one scale.
func scaledAlike(images item.Collection, t raster.Type) (item.Collection, error) {
	if t == raster.Uint8 || t == raster.Uint16 {
		return images, nil
	}
	s := scaled{Collection: images}
	for i := range images.Len() {
		m, err := item.Image(images, i)
		if err != nil {
			return nil, err
		}
		s.span.Include(m)
	}
	return s, nil
}

type scaled struct {
	item.Collection
	span picture.Range
}

func (s scaled) Item(i int) (item.Item, error) {
	m, err := item.Image(s.Collection, i)
	if err != nil {
		return item.Item{}, err
	}
	return item.Item{Image: s.span.Eight(m)}, nil
}
