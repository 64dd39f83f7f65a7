package shred

import (
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/value/jsontext"
)

// Step leads from a value to a member or an element of it.
type Step struct {
	// Key, unless empty, is the member of an object, in its quotes.
	Key string
	// Index is the element of an array, if Indexes is set. It counts from 0, or back from -1.
	Index   int
	Indexes bool
	// Wraps takes a scalar for an array of one, as -> does.
	Wraps bool
}

// Take returns what the step leads to in a jsonb value, or "" if there is nothing.
func (s Step) Take(value string) string {
	switch kind := jsontext.KindOf(value); {
	case kind == jsontext.Object:
		if s.Key == "" || !strings.Contains(value, s.Key) {
			return ""
		}
		for key, member := range jsontext.Members(value) {
			if key == s.Key {
				return member
			}
		}
	case kind == jsontext.Array && s.Indexes:
		return jsontext.Element(value, s.Index)
	case s.Wraps && (s.Index == 0 || s.Index == -1):
		return value
	}
	return ""
}

// Follow takes each of the steps in turn.
func Follow(value string, steps []Step) string {
	for i := 0; i < len(steps) && value != ""; i++ {
		value = steps[i].Take(value)
	}
	return value
}

// labelAmong returns the label of all that the step finds in values of some kinds, if there is just one.
func (s Step) labelAmong(kinds Kinds) (label string, certain bool) {
	wraps := s.Wraps && kinds&^Containers != 0
	if !wraps && (!s.Indexes || kinds&Arrays == 0) {
		return s.Key, true
	}
	return strconv.Itoa(s.Index), !wraps && s.Index >= 0 && (s.Key == "" || kinds&Objects == 0)
}

// NameOf returns the Layout.Name of the part that steps most likely lead to, and whether they can lead nowhere else.
func NameOf(steps []Step) (name string, exact bool) {
	exact = true
	for _, s := range steps {
		label, certain := s.labelAmong(^Kinds(0))
		name, exact = name+"."+label, exact && certain
	}
	return name, exact
}

// Selection says which members of a value's objects matter, at any depth. The zero value has them all.
type Selection struct {
	Partial bool
	// Keys and Whole are in their quotes. Within a member of Keys the selection applies again, and within one of Whole everything matters.
	Keys, Whole []string
}

// Path is what a reader wants of each document: the value that Steps lead to, perhaps without the members that Only leaves out.
type Path struct {
	Steps []Step
	Only  Selection
}

// Access is how a call reads the document that is its first argument.
type Access struct {
	// If Picks is set, the call gives the value that Steps lead to, as text if Text is. Otherwise it looks at no more than Only.
	Path
	Picks, Text bool
}
