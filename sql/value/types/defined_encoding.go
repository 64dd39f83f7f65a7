package types

import (
	"encoding/binary"
	"strings"
)

// A description is encoded after those that it refers to, each of them once, so its size does not multiply
// with nesting. Kinds are written by their numbers: the encoding is for a node's peers, and is never stored.

type typeWriter struct {
	encoded []byte
	// places numbers, from 1, the definitions that have been written.
	places map[*Definition]int
}

func (d *Description) encode() string {
	var w typeWriter
	w.description(d)
	return string(w.encoded)
}

func (w *typeWriter) numbers(numbers ...int) {
	for _, n := range numbers {
		w.encoded = binary.AppendVarint(w.encoded, int64(n))
	}
}

func (w *typeWriter) texts(texts ...string) {
	for _, text := range texts {
		w.encoded = appendCounted(w.encoded, text)
	}
}

// definitionsOf writes those of t's that have not been written.
func (w *typeWriter) definitionsOf(t Type) {
	for _, d := range [...]*Definition{t.Defined, t.Domain} {
		if d == nil || w.places[d] != 0 {
			continue
		}
		w.description(&d.Description)
		if w.places == nil {
			w.places = map[*Definition]int{}
		}
		w.places[d] = len(w.places) + 1
	}
}

func (w *typeWriter) description(d *Description) {
	w.definitionsOf(d.Base)
	for _, a := range d.Attributes {
		w.definitionsOf(a.Type)
	}
	w.numbers(int(d.OID), int(d.Class), len(d.Members), len(d.Attributes))
	w.texts(d.Name)
	w.reference(d.Base)
	w.numbers(int(d.Multirange.OID))
	w.texts(d.Multirange.Name)
	for _, m := range d.Members {
		w.texts(m.Key, m.Label)
	}
	for _, a := range d.Attributes {
		w.numbers(int(a.ID))
		w.texts(a.Name, a.Collation)
		w.reference(a.Type)
	}
}

func (w *typeWriter) reference(t Type) {
	w.numbers(int(t.Kind), bit(t.Array), bit(t.Mod.Set), int(t.Mod.Size), int(t.Mod.Scale), bit(t.Mod.Vector), w.places[t.Defined], w.places[t.Domain])
}

func bit(b bool) int { return int(BoolValue(b).Int) }

type typeReader struct {
	rest string
	// read has the definitions so far, after a nil for none.
	read []*Definition
}

// decodeDefinition reverses encode. The result does not refer to encoded.
func decodeDefinition(encoded string) *Definition {
	if known := interned(encoded); known != nil {
		return known
	}
	r := typeReader{rest: strings.Clone(encoded), read: []*Definition{nil}}
	for r.rest != "" {
		r.read = append(r.read, intern(r.description()))
	}
	return r.read[len(r.read)-1]
}

func (r *typeReader) number() int {
	n, size := binary.Varint([]byte(r.rest[:min(len(r.rest), binary.MaxVarintLen64)]))
	r.rest = r.rest[size:]
	return int(n)
}

func (r *typeReader) text() (text string) {
	text, r.rest = cutCounted(r.rest)
	return text
}

func (r *typeReader) description() Description {
	d := Description{OID: uint32(r.number()), Class: Class(r.number())}
	members, attributes := r.number(), r.number()
	d.Name, d.Base = r.text(), r.reference()
	d.Multirange = Named{uint32(r.number()), r.text()}
	for range members {
		d.Members = append(d.Members, Member{Key: r.text(), Label: r.text()})
	}
	for range attributes {
		d.Attributes = append(d.Attributes, Attribute{ID: int32(r.number()), Name: r.text(), Collation: r.text(), Type: r.reference()})
	}
	return d
}

func (r *typeReader) reference() Type {
	t := Type{Kind: Kind(r.number()), Array: r.number() != 0}
	t.Mod = Modifier{Set: r.number() != 0, Size: int32(r.number()), Scale: int16(r.number()), Vector: r.number() != 0}
	defined, domain := r.number(), r.number()
	t.Defined, t.Domain = r.read[defined], r.read[domain]
	return t
}

// GobEncode sends a type to another node with its definitions.
func (t Type) GobEncode() ([]byte, error) { return appendType(nil, t), nil }

// GobDecode interns the definitions that GobEncode sent.
func (t *Type) GobDecode(encoded []byte) error {
	*t, _ = cutType(string(encoded))
	return nil
}

func appendType(dst []byte, t Type) []byte {
	w := typeWriter{encoded: dst}
	w.reference(t)
	for _, d := range [...]*Definition{t.Defined, t.Domain} {
		if d == nil {
			w.texts("")
		} else {
			w.texts(d.encoded)
		}
	}
	return w.encoded
}

func cutType(encoded string) (t Type, rest string) {
	var none [1]*Definition
	r := typeReader{rest: encoded, read: none[:]}
	t = r.reference()
	if defined := r.text(); defined != "" {
		t.Defined = decodeDefinition(defined)
	}
	if domain := r.text(); domain != "" {
		t.Domain = decodeDefinition(domain)
	}
	return t, r.rest
}

func appendCounted(dst []byte, s string) []byte {
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(s))), s...)
}

func cutCounted(s string) (counted, rest string) {
	end := 4 + word32(s)
	return s[4:end], s[end:]
}
