package output

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// inputs are files that must survive, known by identity so that no link or spelling hides one.
// They are looked at only when something is about to be replaced.
type inputs struct {
	paths []string
	seen  int // of paths
	known map[stamp][]fs.FileInfo
}

// A stamp narrows down which files could be the same.
type stamp struct{ size, time int64 }

func stampOf(info fs.FileInfo) stamp {
	if info.IsDir() { // these change as we work
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano()}
}

func (in *inputs) add(paths []string) { in.paths = append(in.paths, paths...) }

func (in *inputs) has(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	if in.known == nil {
		in.known = map[stamp][]fs.FileInfo{}
	}
	for ; in.seen < len(in.paths); in.seen++ {
		if input, err := os.Stat(in.paths[in.seen]); err == nil {
			in.known[stampOf(input)] = append(in.known[stampOf(input)], input)
		}
	}
	return slices.ContainsFunc(in.known[stampOf(info)], func(input fs.FileInfo) bool { return os.SameFile(input, info) })
}

// anyWithin reports whether an input lies in what an earlier run left.
func (in *inputs) anyWithin(p *partial) bool {
	return p.reused && slices.ContainsFunc(in.paths, func(path string) bool {
		resolved, err := resolve(path)
		return err == nil && strings.HasPrefix(resolved, p.path+string(filepath.Separator))
	})
}
