package charset

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"embed"
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf8"
)

// A file is gzipped varints that make three lists of runs from code to symbol: those that
// hold both ways, only in decoding, and only in encoding. A list is a count and then, for
// each run, its code and its symbol less those at which the last run ended, and its length.
//
//go:embed tables/*.gz
var tableFiles embed.FS

// A code is a character's bytes as a big-endian number. GB18030's four-byte characters are
// instead counted from fourByteBase, which makes long runs of them.
const (
	fourByteBase  = 1 << 24
	fourByteCount = 126 * 10 * 126 * 10
)

func codeOf(c []byte) (code uint32) {
	if len(c) == 4 && isDigit(c[1]) {
		return fourByteBase + ((uint32(c[0]-0x81)*10+uint32(c[1]-'0'))*126+uint32(c[2]-0x81))*10 + uint32(c[3]-'0')
	}
	for _, b := range c {
		code = code<<8 | uint32(b)
	}
	return code
}

func appendCode(dst []byte, code uint32) []byte {
	if n := code - fourByteBase; n < fourByteCount {
		return append(dst, byte(n/12600+0x81), byte(n/1260%10+'0'), byte(n/10%126+0x81), byte(n%10+'0'))
	}
	for shift := (bits.Len32(code) - 1) &^ 7; shift >= 0; shift -= 8 {
		dst = append(dst, byte(code>>shift))
	}
	return dst
}

// A symbol is a code point, or two that the JIS 2004 sets write as one character.
// Both of those have 16 bits and the first is not ASCII, so a pair exceeds every code point.
func pairOf(first, second rune) uint32 {
	if first|second > 0xffff {
		return 0
	}
	return uint32(first)<<16 | uint32(second)
}

func appendSymbol(dst []byte, symbol uint32) []byte {
	if symbol > utf8.MaxRune {
		dst, symbol = utf8.AppendRune(dst, rune(symbol>>16)), symbol&0xffff
	}
	return utf8.AppendRune(dst, rune(symbol))
}

// run maps consecutive numbers to consecutive numbers.
type run struct{ from, to, length uint32 }

// mapping looks small numbers up directly, and searches for the rest.
type mapping struct {
	direct []uint32
	runs   []run
}

func newMapping(runs []run) (m mapping) {
	slices.SortFunc(runs, func(a, b run) int { return cmp.Compare(a.from, b.from) })
	for _, r := range runs {
		for ; r.length > 0 && r.from <= 0xffff; r = (run{r.from + 1, r.to + 1, r.length - 1}) {
			m.direct = append(append(m.direct, make([]uint32, int(r.from)-len(m.direct))...), r.to)
		}
		if r.length > 0 {
			m.runs = append(m.runs, r)
		}
	}
	return m
}

// find returns 0 for a number that has no counterpart.
func (m *mapping) find(from uint32) uint32 {
	if from < uint32(len(m.direct)) {
		return m.direct[from]
	}
	i, _ := slices.BinarySearchFunc(m.runs, from, func(r run, from uint32) int { return cmp.Compare(r.from+r.length-1, from) })
	if i == len(m.runs) || from < m.runs[i].from {
		return 0
	}
	return m.runs[i].to + from - m.runs[i].from
}

// tables maps what lies beyond ASCII.
type tables struct {
	symbols, codes mapping
	hasPairs       bool
}

func loadTables(name string) *tables {
	return unpackTables(intact(tableFiles.ReadFile(tablePath(name))))
}

func tablePath(name string) string { return "tables/" + name + ".gz" }

func unpackTables(file []byte) *tables {
	input := bufio.NewReader(intact(gzip.NewReader(bytes.NewReader(file))))
	next := func() uint32 { return uint32(intact(binary.ReadVarint(input))) }
	list := func() []run {
		runs := make([]run, next())
		var last run
		for i := range runs {
			last = run{last.from + last.length + next(), last.to + last.length + next(), next()}
			runs[i] = last
		}
		return runs
	}
	both, decodeOnly, encodeOnly := list(), list(), list()
	t, inverse := &tables{}, slices.Concat(both, encodeOnly)
	for i, r := range inverse {
		inverse[i] = run{r.to, r.from, r.length}
		t.hasPairs = t.hasPairs || r.to > utf8.MaxRune
	}
	t.symbols, t.codes = newMapping(slices.Concat(both, decodeOnly)), newMapping(inverse)
	return t
}

// intact is for reading what is built into the program, where an error is a bug.
func intact[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
