package parquetfile

import (
	"cmp"
	"errors"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// maxValueBytes bounds one list, struct or map, since a few bytes of levels can stand for billions of entries.
const maxValueBytes = 256 << 20

func checkValueSize(meter *memory.Meter, bytes int) error {
	if bytes > maxValueBytes {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "a value is larger than %d MB", maxValueBytes>>20)
	}
	return meter.Reach(bytes)
}

// assembler puts a nested value together as JSON, from the entries of its primitive columns.
type assembler struct {
	// leaves are those of one field, whose first is the row group's chunk at base.
	leaves []*leafReader
	base   int
	json   []byte
	meter  memory.Meter

	// By leaf.
	values   []*vector.Builder
	printers []*codec.Printer
}

func newAssembler(env *function.Env, leaves []*leafReader) *assembler {
	a := &assembler{leaves: leaves, base: leaves[0].column.chunk}
	// How a value is spelled must not depend on the session that reads it.
	env = function.NewEnv(env.Context)
	for _, l := range leaves {
		a.values, a.printers = append(a.values, vector.NewBuilder(l.typ, nil)), append(a.printers, codec.NewJSONPrinter(env, l.typ))
	}
	return a
}

// first returns the leaf whose levels speak for a part of the value. All those under it have the same, that far down.
func (a *assembler) first(s *shape) *leafReader { return a.leaves[s.node.chunk-a.base] }

// pass takes the one entry that each leaf has for a part which is null or empty.
func (a *assembler) pass(s *shape) error {
	for _, l := range a.leaves[s.node.chunk-a.base:][:s.node.leaves] {
		if !l.more || l.definition == l.column.definition {
			return errors.New("the levels of its fields disagree")
		}
		if err := l.step(); err != nil {
			return err
		}
	}
	return nil
}

func (a *assembler) write(s *shape) error {
	switch first := a.first(s); {
	case !first.more:
		return errFewValues
	case first.definition < s.defined:
		a.json = append(a.json, "null"...)
		return a.pass(s)
	case s.form == primitive:
		return a.writePrimitive(s.node.chunk - a.base)
	case s.form == structure:
		return a.writeFields(s)
	}
	return a.writeEntries(s)
}

func (a *assembler) writePrimitive(leaf int) error {
	value := a.values[leaf]
	value.Reset()
	if err := a.leaves[leaf].readValue(value); err != nil {
		return err
	}
	if err := checkValueSize(&a.meter, len(a.json)+value.Size()); err != nil {
		return err
	}
	a.json = a.printers[leaf].Append(a.json, value.Vector(), 0)
	return nil
}

func (a *assembler) writeFields(s *shape) error {
	before := byte('{')
	for _, field := range s.parts {
		a.json, before = append(jsontext.AppendQuoted(append(a.json, before), field.node.Name), ':'), ','
		if err := a.write(field); err != nil {
			return err
		}
	}
	a.json = append(a.json, '}')
	return nil
}

func (a *assembler) writeEntries(s *shape) error {
	first, brackets := a.first(s), "[]"
	if s.form == mapping {
		brackets = "{}"
	}
	if first.definition < s.entries.definition {
		a.json = append(a.json, brackets...)
		return a.pass(s)
	}
	for before := brackets[0]; before != ',' || first.more && first.repetition == s.entries.repetition; before = ',' {
		a.json = append(a.json, before)
		if s.form == mapping {
			if err := a.writeKey(s.parts[0]); err != nil {
				return err
			}
		}
		if err := cmp.Or(a.write(s.parts[len(s.parts)-1]), checkValueSize(&a.meter, len(a.json))); err != nil {
			return err
		}
	}
	a.json = append(a.json, brackets[1])
	return nil
}

// writeKey makes a string of a key that is not one.
func (a *assembler) writeKey(s *shape) error {
	start := len(a.json)
	if err := a.write(s); err != nil {
		return err
	}
	if a.json[start] != '"' {
		a.json = jsontext.AppendQuoted(a.json[:start], string(a.json[start:]))
	}
	a.json = append(a.json, ':')
	return nil
}
