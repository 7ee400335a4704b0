package main

import (
	"regexp"
	"strings"
	"testing"
)

func TestTheSampleGivesEveryRow(t *testing.T) {
	var table strings.Builder
	if err := run(t.Context(), []string{"-draws", "1"}, &table); err != nil {
		t.Fatal(err)
	}
	if good := regexp.MustCompile(`(?m) ([6-9]\d|100)\.\d%$`).FindAllString(table.String(), -1); len(good) < 7 || strings.Count(table.String(), "\n") != 9 {
		t.Errorf("got\n%s", &table)
	}
}
