package main

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/doc"
	"go/format"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Each example of a public package is copied, as pkg.go.dev shows it, into a module of its own.
func TestExamplesCompileOutsideTheModule(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the compiler")
	}
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	outside, count := t.TempDir(), 0
	write := func(path string, content []byte) {
		path = filepath.Join(outside, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, content, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	write("go.mod", []byte("module example.com/outside\n\ngo 1.27\n"))
	write("go.work", fmt.Appendf(nil, "go 1.27\n\nuse .\nuse %q\n", root))
	files := token.NewFileSet()
	for path, file := range publicTests(t, files, root) {
		for _, example := range doc.Examples(file) {
			if count++; example.Play == nil {
				t.Errorf("%s: Example%s cannot be copied: it must be in the _test package, and use only what its file declares", path, example.Name)
				continue
			}
			example.Play.Name.Name = "example" // a main package would be linked, which takes long
			var source bytes.Buffer
			if err := format.Node(&source, files, example.Play); err != nil {
				t.Fatal(err)
			}
			write(filepath.Join(filepath.Dir(path), "Example"+example.Name, "example.go"), source.Bytes())
		}
	}
	build := exec.CommandContext(t.Context(), "go", "build", "./...")
	build.Dir, build.Env = outside, append(os.Environ(), "GOWORK="+filepath.Join(outside, "go.work"))
	if output, err := build.CombinedOutput(); err != nil || count == 0 {
		t.Errorf("%d examples: %v\n%s", count, err, output)
	}
}

// publicTests parses the test files of the packages that other modules can import.
func publicTests(t *testing.T, files *token.FileSet, root string) map[string]*ast.File {
	parsed := map[string]*ast.File{}
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.Name() == "internal" || entry.Name() == "node_modules":
			return fs.SkipDir
		case strings.HasSuffix(path, "_test.go"):
			parsed[path], err = parser.ParseFile(files, filepath.Join(root, path), nil, parser.ParseComments)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}
