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
	hole    string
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
		c.Part, c.hole, c.offsets = &layout[number], HoleName(number)+string(rune(holeEnd)), memory.Zeroed[int64](account, 1)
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
	kind := jsontext.KindOf(s.document[start:])
	c.Kinds |= 1 << kind
	if c.splits && kind >= jsontext.Array {
		end = s.collectTemplate(c, start, kind)
	} else {
		end = start + jsontext.ValueLength(s.document[start:])
		s.write(c, s.document[start:end])
	}
	n := len(c.rows)
	c.rows, c.offsets = memory.Resize(s.account, c.rows, n+1), memory.Resize(s.account, c.offsets, n+2)
	c.rows[n], c.offsets[n+1] = s.row, int64(len(c.data))
	return end
}

func (s *splitter) write(c *collector, text string) {
	at := len(c.data)
	c.data = memory.Resize(s.account, c.data, at+len(text))
	copy(c.data[at:], text)
}

func (s *splitter) collectTemplate(c *collector, start int, kind jsontext.Kind) (end int) {
	text, written, expected := s.document, start, &c.first
	at := afterPunctuation(text, start+1)
	for index := 0; text[at] != '}' && text[at] != ']'; index++ {
		var child *collector
		if kind == jsontext.Object {
			child, at = c.member(text, at, expected)
		} else if index < maxElements {
			child = c.elements[index]
		}
		if child == nil {
			at += jsontext.ValueLength(text[at:])
		} else {
			s.write(c, text[written:at])
			s.write(c, child.hole)
			at = s.collect(child, at)
			written, expected = at, &child.next
		}
		at = afterPunctuation(text, at)
	}
	s.write(c, text[written:at+1])
	return at + 1
}

// member returns the collector, or nil, of the key at an offset, and where its value starts. It learns what to expect next time.
func (c *collector) member(text string, at int, expected **collector) (child *collector, value int) {
	if guess := *expected; guess != nil && strings.HasPrefix(text[at:], guess.Label) {
		return guess, afterPunctuation(text, at+len(guess.Label))
	}
	end := at + jsontext.QuotedLength(text[at:])
	child = c.members[text[at:end]]
	if child != nil {
		*expected = child
	}
	return child, afterPunctuation(text, end)
}

func afterPunctuation(text string, at int) int {
	return len(text) - len(jsontext.SkipPunctuation(text[at:]))
}
