package shred

import (
	"errors"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// ErrMismatch says that the holes of some templates and the values of their parts do not pair up.
var ErrMismatch = errors.New("its parts do not fit together")

// Recipe says how to read a path from a block.
type Recipe struct {
	// Parts are those to read. The first, once its holes are filled from the others, has the values that Rest starts from.
	Parts []int
	Rest  []Step

	layout Layout
	// trimmed marks the parts whose templates lose the members that only leaves out.
	trimmed []bool
	only    Selection
}

// Recipe returns the way to a path that reads the fewest parts.
func (l Layout) Recipe(path Path) *Recipe {
	top, rest, rare := l.Find(path.Steps)
	r := &Recipe{Parts: []int{top}, Rest: rest, layout: l, trimmed: make([]bool, len(l)), only: path.Only}
	r.trimmed[top] = len(rest) == 0 && path.Only.Partial
	for number := top + 1; number < len(l) && !rare; number++ {
		parent, label := l[number].Parent, l[number].Label
		switch {
		case !slices.Contains(r.Parts, parent):
		case !r.trimmed[parent] || slices.Contains(path.Only.Whole, label):
			r.Parts = append(r.Parts, number)
		case label[0] != '"' || slices.Contains(path.Only.Keys, label):
			r.Parts, r.trimmed[number] = append(r.Parts, number), true
		}
	}
	return r
}

// source is a part that is being read.
type source struct {
	values *vector.Vector // nil if it is not in the recipe
	next   int
	parent int
	holes  bool
}

type assembler struct {
	sources []source
	broken  bool
}

// Assemble takes the values of each of Parts, without nulls, and returns those of the first as JSON. The result may be one of
// those vectors, and otherwise is charged to kept. It still has holes if they cannot be in the way of Rest.
func (r *Recipe) Assemble(values []*vector.Vector, kept, scratch *memory.Account) (*vector.Vector, error) {
	a, size := assembler{sources: make([]source, len(r.layout))}, 0
	for i, number := range r.Parts {
		v := values[i]
		if r.trimmed[number] && r.layout[number].Kinds&Objects != 0 && !v.IsScaled() {
			v = r.only.trim(v, scratch)
		}
		a.sources[number] = source{values: v, parent: r.layout[number].Parent}
		size += spelledSize(v)
		if i > 0 {
			a.sources[r.layout[number].Parent].holes = true
			size -= holeSize * v.Len
		}
	}
	top := &a.sources[r.Parts[0]]
	if !top.holes && !top.values.IsScaled() {
		return top.values, nil
	}
	rows := top.values.Len
	data, offsets := memory.Make[byte](kept, max(size, 0))[:0], memory.Make[int64](kept, rows+1)
	offsets[0] = 0
	for row := range rows {
		data = a.appendNext(data, r.Parts[0])
		offsets[row+1] = int64(len(data))
	}
	if a.broken || slices.ContainsFunc(a.sources, func(s source) bool { return s.values != nil && s.next != s.values.Len }) {
		return nil, ErrMismatch
	}
	return &vector.Vector{Type: types.JSONB, Layout: types.LayoutBytes, Len: rows, Data: data, Offsets: offsets}, nil
}

// spelledSize returns a size that the text of all the rows does not exceed.
func spelledSize(v *vector.Vector) (size int) {
	switch {
	case v.IsScaled():
		return v.Len * longestNumber(v)
	case v.Codes == nil:
		return int(v.Offsets[v.Len] - v.Offsets[0])
	}
	for _, code := range v.Codes {
		size += int(v.Offsets[code+1] - v.Offsets[code])
	}
	return size
}

// appendNext appends the next value of a part. A part's values are in the order of their holes, so none has to be looked up.
func (a *assembler) appendNext(dst []byte, part int) []byte {
	s := &a.sources[part]
	row := s.next
	s.next++
	if s.values.Layout != types.LayoutBytes {
		return appendNumber(dst, s.values, row)
	}
	text := s.values.String(row)
	for s.holes {
		end := strings.IndexByte(text, holeEnd)
		if end < holeSize-1 {
			break
		}
		child := int(hexValue(text[end-2])<<4 | hexValue(text[end-1]))
		if !a.canFill(part, child) {
			a.broken = true
			break
		}
		dst, text = a.appendNext(append(dst, text[:end+1-holeSize]...), child), text[end+1:]
	}
	return append(dst, text...)
}

func (a *assembler) canFill(part, child int) bool {
	if child <= part || child >= len(a.sources) {
		return false
	}
	s := &a.sources[child]
	return s.values != nil && s.parent == part && s.next < s.values.Len
}

func hexValue(digit byte) byte { return digit&0xf + 9*(digit>>6) }

// trim returns templates without the members that do not matter. It looks at each entry of a dictionary once.
func (s Selection) trim(templates *vector.Vector, account *memory.Account) *vector.Vector {
	entries, trimmed := templates.Entries(), vector.NewBuilder(templates.Type, account)
	var object []byte
	for entry := range entries.Len {
		template := entries.Entry(entry)
		if jsontext.KindOf(template) != jsontext.Object {
			trimmed.AppendString(template)
			continue
		}
		object = append(object[:0], '{')
		for key, value := range jsontext.Members(template) {
			if !slices.Contains(s.Keys, key) && !slices.Contains(s.Whole, key) {
				continue
			}
			if len(object) > 1 {
				object = append(object, ", "...)
			}
			object = append(append(append(object, key...), ": "...), value...)
		}
		object = append(object, '}')
		trimmed.AppendBytes(object)
	}
	v := *trimmed.Vector()
	v.Len, v.Codes = templates.Len, templates.Codes
	return &v
}
