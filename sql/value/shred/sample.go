package shred

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/vector"
)

const (
	// One row in sampleStride is sampled, but at least fewestSamples and at most mostSamples.
	sampleStride, fewestSamples, mostSamples = 32, 128, 2048
	// A path is frequent if one document in rarest has it. Fewer than fewestValues do not pay for a column's
	// headers, and fewer than fewestSightings in the sample may be chance.
	rarest, fewestValues, fewestSightings = 128, 16, 4
	// What lies deeper, later in an array or under a longer key stays in its template.
	maxDepth, maxElements, maxLabelBytes = 8, 8, 128
	// maxCandidates bounds the memory that documents whose keys all differ can take.
	maxCandidates = 1 << 15
)

// candidate is a path that the sample has.
type candidate struct {
	label    string
	count    int
	children map[string]*candidate
	frequent bool
}

type sampler struct{ all []*candidate }

// Choose returns the layout for a block of documents, without its Kinds. It has only part 0 if no path is frequent.
func Choose(documents *vector.Vector) Layout {
	var s sampler
	root, rows := &candidate{}, documents.Len
	samples := min(rows, max(fewestSamples, min(rows/sampleStride, mostSamples)))
	for i := 0; i < samples && rows >= fewestValues; i++ {
		// A row at random from each stride, since kinds of events often take turns.
		from, to := i*rows/samples, (i+1)*rows/samples
		if row := from + int(vector.HashInt(int64(i))%uint64(to-from)); !documents.IsNull(row) {
			s.count(root, documents.String(row), 0)
		}
	}
	frequent := slices.DeleteFunc(s.all, func(c *candidate) bool {
		return c.count < max(fewestSightings, samples/rarest) || c.count*rows < fewestValues*samples
	})
	// A parent is found before its children and is no rarer, so it stays ahead of them.
	slices.SortStableFunc(frequent, func(a, b *candidate) int { return b.count - a.count })
	for _, c := range frequent[:min(len(frequent), MaxParts-1)] {
		c.frequent = true
	}
	return root.appendParts(nil, 0)
}

func (s *sampler) count(at *candidate, value string, depth int) {
	at.count++
	visit := func(label, value string) {
		if at.children[label] == nil && len(s.all) < maxCandidates && len(label) <= maxLabelBytes {
			if at.children == nil {
				at.children = map[string]*candidate{}
			}
			at.children[label] = &candidate{label: label}
			s.all = append(s.all, at.children[label])
		}
		if child := at.children[label]; child != nil {
			s.count(child, value, depth+1)
		}
	}
	switch kind := jsontext.KindOf(value); {
	case depth == maxDepth:
	case kind == jsontext.Object:
		for key, member := range jsontext.Members(value) {
			visit(key, member)
		}
	case kind == jsontext.Array:
		index := 0
		for element := range jsontext.Elements(value) {
			if index == maxElements {
				break
			}
			visit(strconv.Itoa(index), element)
			index++
		}
	}
}

// appendParts lists c and what is frequent within it, in about the order of a document's text.
func (c *candidate) appendParts(layout Layout, parent int) Layout {
	var children []*candidate
	for _, child := range c.children {
		if child.frequent {
			children = append(children, child)
		}
	}
	slices.SortFunc(children, func(a, b *candidate) int { return cmp.Or(len(a.label)-len(b.label), cmp.Compare(a.label, b.label)) })
	number := len(layout)
	layout = append(layout, Part{Parent: parent, Label: strings.Clone(c.label)})
	for _, child := range children {
		layout = child.appendParts(layout, number)
	}
	return layout
}
