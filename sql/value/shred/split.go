package shred

import (
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Column is the values of one part.
type Column struct {
	// Values has no nulls and no codes. It is numeric if all of them are numbers that 64 bits hold at one scale, and otherwise text.
	Values *vector.Vector
	// Rows says which row each is from.
	Rows []int32
}

// collector gathers the values of one part.
type collector struct {
	*Part
	hole    [2]byte
	data    []byte
	offsets []int64
	rows    []int32

	members  map[string]*collector
	elements [maxElements]*collector
	splits   bool
	// first is the member that objects are expected to start with, and next the one that came after this last time.
	first, next *collector
}

type splitter struct {
	account  *memory.Account
	document string
	row      int32
}

// Split takes documents apart in one pass, and sets the layout's Kinds. The columns last until account is closed.
func Split(documents *vector.Vector, layout Layout, account *memory.Account) []Column {
	collectors := make([]collector, len(layout))
	for number := range layout {
		c := &collectors[number]
		c.Part, c.hole, c.offsets = &layout[number], [2]byte([]byte(HoleName(number))), memory.Zeroed[int64](account, 1)
		if number > 0 {
			collectors[c.Parent].adopt(c)
		}
	}
	s := splitter{account: account}
	for row := range documents.Len {
		if !documents.IsNull(row) {
			s.document, s.row = documents.String(row), int32(row)
			s.collect(&collectors[0], 0)
		}
	}
	columns := make([]Column, len(layout))
	for number, c := range collectors {
		values := &vector.Vector{Type: types.Text, Layout: types.LayoutBytes, Len: len(c.rows), Data: c.data, Offsets: c.offsets}
		if c.Kinds == Numbers && number > 0 {
			values = packNumbers(values, account)
		}
		columns[number] = Column{values, c.rows}
	}
	return columns
}

func (c *collector) adopt(child *collector) {
	c.splits = true
	if index, err := strconv.Atoi(child.Label); err == nil {
		c.elements[index] = child
		return
	}
	if c.members == nil {
		c.members = map[string]*collector{}
	}
	c.members[child.Label] = child
}

// collect gives c the value that starts at an offset, and returns its end.
func (s *splitter) collect(c *collector, start int) (end int) {
	text := s.document
	kind := jsontext.KindOf(text[start:])
	c.Kinds |= 1 << kind
	if c.splits && kind >= jsontext.Array {
		end = s.collectTemplate(c, start, kind)
	} else {
		end = start + jsontext.ValueLength(text[start:])
		s.reserve(c, end-start)
		c.data = jsontext.AppendPiece(c.data, text, start, end)
	}
	if n := len(c.rows); n == cap(c.rows) || n+1 == cap(c.offsets) {
		c.rows, c.offsets = memory.Resize(s.account, c.rows, n+1)[:n], memory.Resize(s.account, c.offsets, n+2)[:n+1]
	}
	c.rows, c.offsets = append(c.rows, s.row), append(c.offsets, int64(len(c.data)))
	return end
}

// reserve lets so many bytes be appended to c's data within the account's memory.
func (s *splitter) reserve(c *collector, bytes int) {
	if cap(c.data)-len(c.data) < bytes {
		s.grow(c, bytes)
	}
}

func (s *splitter) grow(c *collector, bytes int) {
	c.data = memory.Resize(s.account, c.data, len(c.data)+bytes)[:len(c.data)]
}

// separator is the length of what canonical JSON has after a key, and between the items of a container.
const separator = len(", ")

func (s *splitter) collectTemplate(c *collector, start int, kind jsontext.Kind) (end int) {
	text, written, expected := s.document, start, &c.first
	at := start + 1
	for index := 0; text[at] != '}' && text[at] != ']'; index++ {
		if index > 0 {
			at += separator
		}
		var child *collector
		if kind == jsontext.Object {
			child, at = c.member(text, at, expected)
		} else if index < maxElements {
			child = c.elements[index]
		}
		if child == nil {
			at += jsontext.ValueLength(text[at:])
			continue
		}
		s.reserve(c, at-written+holeSize)
		c.data = append(jsontext.AppendPiece(c.data, text, written, at), child.hole[0], child.hole[1], holeEnd)
		at = s.collect(child, at)
		written, expected = at, &child.next
	}
	s.reserve(c, at+1-written)
	c.data = jsontext.AppendPiece(c.data, text, written, at+1)
	return at + 1
}

// member returns the collector, or nil, of the key at an offset, and where its value starts. It learns what to expect next time.
func (c *collector) member(text string, at int, expected **collector) (child *collector, value int) {
	if guess := *expected; guess != nil && strings.HasPrefix(text[at:], guess.Label) {
		return guess, at + len(guess.Label) + separator
	}
	end := at + jsontext.QuotedLength(text[at:])
	child = c.members[text[at:end]]
	if child != nil {
		*expected = child
	}
	return child, end + separator
}
