// Package archive stores a model as a zip of .npy arrays with a JSON manifest,
// which numpy.load opens as it is.
//
// The manifest names what is stored, the version of its layout, its settings, and
// the SHA-256 of each array's file. The zip's own CRC-32 covers the manifest.
package archive

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"

	"github.com/congeal/congeal/format/npy"
)

const (
	manifestName  = "manifest.json"
	manifestLimit = 1 << 20
)

// A Format is one kind of archive, at the newest version of its layout.
type Format struct {
	Name    string
	Version int
}

// An Array is a block of numbers in C order.
type Array struct {
	Shape  []int
	Values []float64
	// Singles, unless nil, is written in place of Values, at half the size. It is read back as Values.
	Singles []float32
}

func (a Array) write(w io.Writer) error {
	if a.Singles != nil {
		return npy.Write(w, a.Singles, a.Shape...)
	}
	return npy.Write(w, a.Values, a.Shape...)
}

type manifest struct {
	Format   string            `json:"format"`
	Version  int               `json:"version"`
	Settings json.RawMessage   `json:"settings"`
	SHA256   map[string]string `json:"sha256"`
}

// Write stores settings, as JSON, and the arrays. Equal contents give equal bytes.
func (f Format) Write(w io.Writer, settings any, arrays map[string]Array) error {
	encoded, err := json.Marshal(settings)
	if err != nil {
		return err
	}
	m := manifest{Format: f.Name, Version: f.Version, Settings: encoded, SHA256: map[string]string{}}
	files := zip.NewWriter(w)
	for _, name := range slices.Sorted(maps.Keys(arrays)) {
		file, err := files.CreateHeader(entry(name + ".npy"))
		if err != nil {
			return err
		}
		hash := sha256.New()
		if err := arrays[name].write(io.MultiWriter(file, hash)); err != nil {
			return fmt.Errorf("array %s: %w", name, err)
		}
		m.SHA256[name] = hex.EncodeToString(hash.Sum(nil))
	}
	file, err := files.CreateHeader(entry(manifestName))
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(file)
	encoder.SetIndent("", "  ")
	return errors.Join(encoder.Encode(m), files.Close())
}

// entry describes an uncompressed file dated 1 January 1980, the zip format's first day.
func entry(name string) *zip.FileHeader {
	return &zip.FileHeader{Name: name, Method: zip.Store, ModifiedDate: 1<<5 | 1} //nolint:staticcheck // Modified adds a time zone.
}

// Read checks a whole archive, decodes its settings into the given pointer, and returns its arrays.
func (f Format) Read(data []byte, settings any) (map[string]Array, error) {
	files, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, fmt.Errorf("not a %s, or cut off: %w", f.Name, err)
	}
	// Floats hardly compress, so this allows for a user's rezipping and no more.
	room := 20*uint64(len(data)) + manifestLimit
	for _, file := range files.File {
		if file.UncompressedSize64 > room {
			return nil, fmt.Errorf("damaged: %s claims %d bytes in a file of %d", file.Name, file.UncompressedSize64, len(data))
		}
		room -= file.UncompressedSize64
	}
	m, err := f.readManifest(files)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(m.Settings, settings); err != nil {
		return nil, fmt.Errorf("damaged: %s: %w", manifestName, err)
	}
	arrays := map[string]Array{}
	for _, name := range slices.Sorted(maps.Keys(m.SHA256)) {
		if arrays[name], err = readArray(files, name+".npy", m.SHA256[name]); err != nil {
			return nil, fmt.Errorf("damaged: %s.npy: %w", name, err)
		}
	}
	return arrays, nil
}

func (f Format) readManifest(files fs.FS) (m manifest, err error) {
	text, err := fs.ReadFile(files, manifestName)
	if errors.Is(err, fs.ErrNotExist) {
		return m, fmt.Errorf("not a %s: it has no %s", f.Name, manifestName)
	}
	if err == nil {
		err = json.Unmarshal(text, &m)
	}
	switch {
	case err != nil:
		err = fmt.Errorf("damaged: %s: %w", manifestName, err)
	case m.Format != f.Name:
		err = fmt.Errorf("this is a %q, not a %q", m.Format, f.Name)
	case m.Version < 1 || m.Version > f.Version:
		err = fmt.Errorf("format version %d needs a newer congeal; this one reads up to version %d", m.Version, f.Version)
	}
	return m, err
}

func readArray(files fs.FS, name, checksum string) (Array, error) {
	data, err := fs.ReadFile(files, name)
	if err != nil {
		return Array{}, err
	}
	if sum := sha256.Sum256(data); hex.EncodeToString(sum[:]) != checksum {
		return Array{}, errors.New("checksum does not match")
	}
	values, shape, err := npy.Read[float64](bytes.NewReader(data))
	return Array{Shape: shape, Values: values}, err
}
