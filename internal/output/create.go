package output

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// Create makes a file and fills it through a buffer. On failure it removes the file, and names it in the error.
func Create(path string, fill func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	if err = fillAndClose(file, fill); err != nil {
		return errors.Join(fmt.Errorf("%s: %w", path, err), os.Remove(path))
	}
	return nil
}
