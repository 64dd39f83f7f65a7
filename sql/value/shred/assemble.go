package shred

import (
	"errors"
	"slices"
	"unsafe"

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

// Assemble takes the values of each of Parts, without nulls, and returns those of the first as JSON. The result may be one of
// those vectors, and otherwise is charged to kept. It still has holes if they cannot be in the way of Rest.
func (r *Recipe) Assemble(values []*vector.Vector, kept, scratch *memory.Account) (*vector.Vector, error) {
	sources, size := make([]source, len(r.layout)), 0
	for i, number := range r.Parts {
		v := values[i]
		if r.trimmed[number] && r.layout[number].Kinds&Objects != 0 && !v.IsScaled() {
			v = r.only.trim(v, scratch)
		}
		if v.IsScaled() && len(r.Parts) == 1 {
			return spellNumbers(v, kept), nil
		} else if v.IsScaled() {
			v = spellNumbers(v, scratch)
		} else if len(r.Parts) == 1 {
			return v, nil
		}
		size += spelledSize(v) - holeSize*v.Len*min(i, 1)
		if !r.open(&sources[number], number, v, scratch) {
			return nil, ErrMismatch
		}
	}
	top := &sources[r.Parts[0]]
	data, offsets := memory.Make[byte](kept, max(size, 0))[:0], memory.Make[int64](kept, top.Len+1)
	offsets[0] = 0
	for row := range top.Len {
		data = top.fill(data, sources)
		offsets[row+1] = int64(len(data))
	}
	if slices.ContainsFunc(r.Parts, func(number int) bool { return sources[number].next != sources[number].Len }) {
		return nil, ErrMismatch
	}
	return &vector.Vector{Type: types.JSONB, Layout: types.LayoutBytes, Len: top.Len, Data: data, Offsets: offsets}, nil
}

// open makes a source of a part's values, and reports whether each of its holes has a part to fill it.
func (r *Recipe) open(s *source, number int, values *vector.Vector, account *memory.Account) bool {
	s.Vector = *values
	if s.Codes != nil { // so that the last entries, which may be all of them, move as words
		s.Data = memory.Make[byte](account, len(values.Data)+jsontext.Word)
		copy(s.Data, values.Data)
	}
	s.text = unsafe.String(unsafe.SliceData(s.Data), len(s.Data))
	var children [MaxParts]bool
	for _, part := range r.Parts[1:] {
		children[part] = r.layout[part].Parent == number
	}
	return !slices.Contains(children[:], true) || s.findHoles(func(part int) bool { return children[part] }, account)
}

// spelledSize returns that of the text of all the rows.
func spelledSize(v *vector.Vector) (size int) {
	if v.Codes == nil {
		return int(v.Offsets[v.Len] - v.Offsets[0])
	}
	for _, code := range v.Codes {
		size += int(v.Offsets[code+1] - v.Offsets[code])
	}
	return size
}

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
