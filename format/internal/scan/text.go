// Package scan reads the words and numbers of shape files, as text or binary,
// and says where in the file an error lies.
package scan

import (
	"bytes"
	"fmt"
	"strconv"
)

// A Scanner walks through a file in memory. Its first error sticks and moves it
// to the end, after which every read gives zero, so callers check once per record.
type Scanner struct {
	// Comment, unless zero, starts text that is ignored to the end of its line.
	Comment byte

	data   []byte
	at     int
	binary bool // places are byte offsets, not lines
	err    error
}

// New returns a scanner at the start of data, past any UTF-8 byte-order mark.
func New(data []byte) *Scanner {
	return &Scanner{data: data, at: len(data) - len(bytes.TrimPrefix(data, []byte("\ufeff")))}
}

// Err returns the first error.
func (s *Scanner) Err() error { return s.err }

// Fail records an error at the current place, unless there is one already.
func (s *Scanner) Fail(format string, args ...any) {
	if s.err != nil {
		return
	}
	place := fmt.Sprintf("byte %d", s.at)
	if !s.binary {
		read := s.data[:s.at]
		place = fmt.Sprintf("line %d", 1+max(bytes.Count(read, []byte("\n")), bytes.Count(read, []byte("\r"))))
	}
	s.err, s.at = fmt.Errorf("%s: %w", place, fmt.Errorf(format, args...)), len(s.data)
}

// Within adds to the error, if there is one, which record was being read.
func (s *Scanner) Within(record string, index, count int) {
	if s.err != nil {
		s.err = fmt.Errorf("%w (%s %d of %d)", s.err, record, index+1, count)
	}
}

func (s *Scanner) cutOff() {
	s.at = len(s.data)
	s.Fail("the file is cut off")
}

// Rest returns the unread bytes.
func (s *Scanner) Rest() []byte { return s.data[s.at:] }

func endsLine(c byte) bool { return c == '\n' || c == '\r' }

// MoreOnLine skips blanks and reports whether the line has another word.
func (s *Scanner) MoreOnLine() bool {
	for ; s.at < len(s.data); s.at++ {
		if c := s.data[s.at]; c > ' ' || endsLine(c) {
			return c > ' ' && c != s.Comment
		}
	}
	return false
}

// More skips blanks, line ends and comments, and reports whether there is another word.
func (s *Scanner) More() bool {
	for s.at < len(s.data) {
		switch c := s.data[s.at]; {
		case c <= ' ':
			s.at++
		case c == s.Comment:
			s.SkipLine()
		default:
			return true
		}
	}
	return false
}

// SkipLine returns the rest of the line and stops before its end, so that an error still names it.
func (s *Scanner) SkipLine() []byte {
	start := s.at
	for s.at < len(s.data) && !endsLine(s.data[s.at]) {
		s.at++
	}
	return s.data[start:s.at]
}

// Line returns the rest of the line and moves past its end: LF, CR or CR LF.
func (s *Scanner) Line() []byte {
	line := s.SkipLine()
	s.Accept("\r")
	s.Accept("\n")
	return line
}

// Accept moves past prefix if it comes next.
func (s *Scanner) Accept(prefix string) bool {
	found := bytes.HasPrefix(s.Rest(), []byte(prefix))
	if found {
		s.at += len(prefix)
	}
	return found
}

// Word returns the next word, on this line or a later one.
func (s *Scanner) Word() []byte {
	if !s.More() {
		s.cutOff()
	}
	return s.Tail()
}

// Tail returns what is left of the current word.
func (s *Scanner) Tail() []byte {
	start := s.at
	for !s.endsWord(s.at) {
		s.at++
	}
	return s.data[start:s.at]
}

func (s *Scanner) endsWord(at int) bool {
	return at >= len(s.data) || s.data[at] <= ' ' || s.data[at] == s.Comment
}

// digits appends the run of decimal digits at i to value, and returns where the run ends.
func (s *Scanner) digits(i int, value uint64) (int, uint64) {
	data := s.data
	for ; i < len(data) && data[i]-'0' <= 9; i++ {
		value = value*10 + uint64(data[i]-'0')
	}
	return i, value
}

// exactDigits decimal digits always fit a float64, so that one division rounds correctly.
const exactDigits = 15

var powersOfTen = [exactDigits + 1]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// Float returns the next word as a number, which may be infinite or NaN.
func (s *Scanner) Float() float64 {
	if !s.More() {
		s.cutOff()
		return 0
	}
	start, sign := s.at, 1.0
	if s.data[start] == '-' {
		start, sign = start+1, -1
	}
	end, mantissa := s.digits(start, 0)
	count, decimals := end-start, 0
	if point := end; point < len(s.data) && s.data[point] == '.' {
		end, mantissa = s.digits(point+1, mantissa)
		decimals = end - point - 1
	}
	if count += decimals; count > 0 && count <= exactDigits && s.endsWord(end) {
		s.at = end
		return sign * float64(int64(mantissa)) / powersOfTen[decimals]
	}
	return s.Parse(s.Tail())
}

// Parse returns a word as a number. No number in these files groups its digits,
// so a comma is a decimal comma.
func (s *Scanner) Parse(word []byte) float64 {
	v, err := strconv.ParseFloat(string(word), 64)
	if err == nil {
		return v
	}
	text := bytes.Replace(bytes.ToLower(word), []byte(","), []byte("."), 1)
	// C libraries and R have their own spellings of a missing value.
	if bytes.HasPrefix(bytes.TrimLeft(text, "+-"), []byte("nan")) || bytes.Contains(text, []byte("1.#")) || string(text) == "na" {
		text = []byte("nan")
	}
	if v, err = strconv.ParseFloat(string(text), 64); err != nil {
		s.Fail("%.20q is not a number", word)
	}
	return v
}

// Int returns the whole number that the next word starts with, and leaves the rest of the word.
func (s *Scanner) Int() int {
	if !s.More() {
		s.cutOff()
		return 0
	}
	start, sign := s.at, 1
	if s.data[start] == '-' {
		start, sign = start+1, -1
	}
	end, value := s.digits(start, 0)
	if end == start || end-start > exactDigits {
		s.Fail("%.20q is not a whole number", s.Tail())
		return 0
	}
	s.at = end
	return sign * int(value)
}

// Count returns the next word as a number of things to come.
func (s *Scanner) Count() int {
	n := s.Int()
	if n < 0 || !s.endsWord(s.at) {
		s.Fail("\"%d%.20s\" is not a count", n, s.Tail())
		return 0
	}
	return n
}

// Room returns how many of n records, each of at least size bytes, the rest of
// the file can hold: what is safe to allocate on a header's word.
func (s *Scanner) Room(n, size int) int { return min(n, len(s.Rest())/size+1) }

// Point returns the next three numbers of the line.
func (s *Scanner) Point() (p [3]float64) {
	for d := range p {
		s.Expect("coordinate")
		p[d] = s.Float()
	}
	return p
}

// Expect fails unless the line has another word.
func (s *Scanner) Expect(what string) {
	if s.MoreOnLine() {
		return
	}
	if s.at == len(s.data) {
		s.cutOff()
	}
	s.Fail("a %s is missing", what)
}
