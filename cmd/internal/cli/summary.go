package cli

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"strings"
)

// A summary is what a command says when it ends: lines for people, values for --json.
type summary struct {
	lines  []string
	values map[string]any
}

// say adds a line for people.
func (s *summary) say(format string, args ...any) {
	s.lines = append(s.lines, fmt.Sprintf(format, args...))
}

// set adds a value for programs. Numbers must be finite.
func (s *summary) set(key string, value any) {
	if s.values == nil {
		s.values = map[string]any{}
	}
	s.values[key] = value
}

func (s *summary) writeText(w io.Writer) error {
	_, err := fmt.Fprintln(w, strings.Join(s.lines, "\n"))
	return err
}

func (s *summary) writeJSON(w io.Writer) error {
	s.set("summary", s.lines)
	return json.MarshalEncode(jsontext.NewEncoder(w, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true)), s.values, json.Deterministic(true))
}
