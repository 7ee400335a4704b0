package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// figures returns the equivariant and the Euclidean column.
func figures(t *testing.T, args ...string) (columns [2][]float64) {
	var table strings.Builder
	if err := run(t.Context(), args, &table); err != nil {
		t.Fatal(err)
	}
	t.Log("\n", &table)
	for _, line := range strings.Split(strings.TrimSpace(table.String()), "\n")[1:] {
		words := strings.Fields(line)
		for k, word := range words[len(words)-2:] {
			figure, err := strconv.ParseFloat(word, 64)
			if err != nil {
				t.Fatal(err)
			}
			columns[k] = append(columns[k], figure)
		}
	}
	return columns
}

func TestOnlyTheEquivariantKernelIgnoresAChangeOfModel(t *testing.T) {
	if c := figures(t, "-draws", "1"); c[0][0] != c[0][1] || c[1][0] == c[1][1] {
		t.Fail()
	}
}

func TestThePapersClassifiersOnMNIST(t *testing.T) {
	if os.Getenv("CONGEAL_DATA") == "" {
		t.Skip("CONGEAL_DATA is not set")
	}
	folder := filepath.Join(os.Getenv("CONGEAL_DATA"), "mnist")
	c := figures(t, "-draws", "10", "-digits", filepath.Join(folder, "t10k-images-idx3-ubyte.gz"), "-labels", filepath.Join(folder, "t10k-labels-idx1-ubyte.gz"))
	if c[0][0] < c[1][0] || c[0][2] < 65 || c[0][3] < 98 {
		t.Fail()
	}
}
