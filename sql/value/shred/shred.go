// Package shred cuts a block of jsonb documents into columns, and puts documents or pieces of them back together.
//
// Each path that is frequent in the block is a part, which has the value at that path of every
// document that has one. Where a value has been taken out of an object or an array it leaves a
// hole that names its part, and what is left of the container is its template. All else stays
// as the text that it was, so filling the holes gives a document back byte for byte, whatever
// its types and numbers. Templates repeat, and a rare path is looked for once in each distinct one.
//
// The model is JSON Tiles (Durner, Leis and Neumann, 2021). Nothing here does I/O.
package shred

import (
	"fmt"
	"slices"

	"github.com/shoaldb/shoal/sql/value/jsontext"
)

// A hole is its part's number in two hexadecimal digits, and then a control character, which canonical JSON always escapes.
const (
	holeEnd  = 0x01
	holeSize = 3
	// MaxParts counts the documents' own part, which has the number 0.
	MaxParts = 256
)

// HoleName returns the digits of a part's holes.
func HoleName(part int) string { return fmt.Sprintf("%02x", part) }

// Kinds is a set of the kinds of JSON.
type Kinds uint8

// Sets of kinds.
const (
	Strings    Kinds = 1 << jsontext.String
	Numbers    Kinds = 1 << jsontext.Number
	Arrays     Kinds = 1 << jsontext.Array
	Objects    Kinds = 1 << jsontext.Object
	Containers       = Arrays | Objects
)

// Part describes one path of a block.
type Part struct {
	// Label is the last step from the part numbered Parent: a key in its quotes, or an index in decimal.
	Parent int
	Label  string
	// Kinds has that of each of its values.
	Kinds Kinds
}

// Layout has a block's parts by number. Each comes after its parent.
type Layout []Part

// Name returns the labels that lead to a part, each after a dot.
func (l Layout) Name(part int) string {
	if part == 0 {
		return ""
	}
	return l.Name(l[part].Parent) + "." + l[part].Label
}

// Find follows steps for as long as one part has all that they lead to, and returns the last such part and the steps that are left.
// If rare is set, the next step leads to no part at all, so what it finds in a template has no holes.
func (l Layout) Find(steps []Step) (part int, rest []Step, rare bool) {
	for rest = steps; len(rest) > 0; rest = rest[1:] {
		label, certain := rest[0].labelAmong(l[part].Kinds)
		if !certain {
			break
		}
		child := slices.IndexFunc(l[1:], func(p Part) bool { return p.Parent == part && p.Label == label })
		if child < 0 {
			return part, rest, true
		}
		part = child + 1
	}
	return part, rest, false
}
