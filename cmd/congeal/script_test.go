package main

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"congeal": main}) }

// TestScripts runs the sessions under testdata against the real command.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			here, err := os.Getwd()
			env.Setenv("REPO", here+"/../..")
			return err
		},
	})
}
