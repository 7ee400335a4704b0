package format

import (
	"context"
	"os"
	"path/filepath"

	"github.com/congeal/congeal/internal/names"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/rounds"
)

// WriteEachLike is [Collection.WriteLike] for many versions of c's first item. In a folder, the files take the versions' names.
func (c *Collection) WriteEachLike(ctx context.Context, path string, versions item.Collection, progress rounds.Progress) error {
	if k, _ := kindOf(path); k != nil {
		return writeSource(ctx, path, Source{Count: versions.Len(), Stack: true}, versions, progress)
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return err
	}
	_, extension := kindOf(losslessName(c.sources[0]))
	sources, short := make([]Source, versions.Len()), names.Short(versions)
	for i := range sources {
		sources[i] = Source{First: i, Count: 1, Detail: c.sources[0].Detail}
	}
	files := orderedNames(sources, func(s Source) string { return short[s.First] + extension })
	write := func(i int) (bool, error) {
		return true, writeSource(ctx, filepath.Join(path, files[i]), sources[i], versions, nil)
	}
	return parallel.Ordered(ctx, len(files), write, func(i int, _ bool) error {
		progress.Report(writingLabel, i+1, len(files))
		return nil
	})
}
