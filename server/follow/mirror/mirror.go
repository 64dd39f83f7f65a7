// Package mirror keeps Shoal's definitions equal to those of a source.
//
// A Mirror remembers each object as the source last had it, by OID. Given the source's catalog it runs the DDL
// that makes up the difference, and says which tables must be copied again because the stream will not make up theirs.
// A table that cannot be made is an error. Anything else that cannot is left out, and named. It is not safe for concurrent use.
package mirror

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/server/follow/source"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// Target is an open transaction in Shoal.
type Target interface {
	// Exec returns how many rows a statement gives.
	Exec(sql string) (rows int64, _ error)
	// Try undoes the work if it fails.
	Try(work func() error) error
	// Adopt returns the id of a table or type that is to be followed, and Truncate empties such a table.
	Adopt(catalog.Name) (catalog.ID, error)
	Truncate(table catalog.ID) error
}

// Object is one of the source's, and what stands for it here.
type Object struct {
	source.Object
	// Refusal, unless empty, is why nothing does.
	Refusal string `json:"refusal,omitempty"`

	// These are as in catalog.Followed.
	ID       catalog.ID  `json:"-"`
	CopiedAt catalog.LSN `json:"-"`
	// earlier has the columns that changes from before an ALTER may still come with.
	earlier []shape
}

// shape is the columns that a table has sent at some time before a position.
type shape struct {
	columns []source.Column
	until   catalog.LSN
}

type key struct {
	kind source.Kind
	oid  uint32
}

func keyOf(o *source.Object) key { return key{o.Kind, o.OID} }

func (k key) String() string { return fmt.Sprintf("%s %d", k.kind, k.oid) }

// Mirror is what a subscription has of its source's objects.
type Mirror struct {
	objects map[key]*Object
	// ordered has the same, in the order of the last catalog.
	ordered []*Object
	// touched has those that may differ from what is stored, or have gone.
	touched map[key]bool
	// rewritten has the tables whose new files have yet to be accounted for, and truncated those for which the stream has.
	rewritten, truncated map[*Object]bool
	// unconstrained is set while some may lack a key or a NOT NULL.
	unconstrained bool
}

// Load returns the mirror that has been stored, or for nil a new one.
func Load(stored map[string]*catalog.Followed) (*Mirror, error) {
	m := &Mirror{objects: map[key]*Object{}, touched: map[key]bool{}, rewritten: map[*Object]bool{}, truncated: map[*Object]bool{}, unconstrained: true}
	for _, name := range slices.Sorted(maps.Keys(stored)) {
		o := &Object{ID: stored[name].ID, CopiedAt: stored[name].CopiedAt}
		decoder := json.NewDecoder(bytes.NewReader(stored[name].Description))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(o); err != nil {
			return nil, sqlerr.New(sqlerr.DataCorrupted, "the subscription's record of %s cannot be read: %s", name, err)
		}
		m.objects[keyOf(&o.Object)], m.ordered = o, append(m.ordered, o)
	}
	return m, nil
}

// HasTable reports whether a stored mirror has the table with an OID.
func HasTable(stored map[string]*catalog.Followed, oid uint32) bool {
	return stored[key{source.Table, oid}.String()] != nil
}

// TakeChanges returns what has come to differ from the stored objects since it was last called, with nil for those that have gone.
func (m *Mirror) TakeChanges(stored map[string]*catalog.Followed) (map[string]*catalog.Followed, error) {
	changes := map[string]*catalog.Followed{}
	for k := range m.touched {
		o, was := m.objects[k], stored[k.String()]
		if o == nil {
			changes[k.String()] = nil
			continue
		}
		description, err := json.Marshal(o)
		if err != nil {
			return nil, err
		} else if was == nil || was.ID != o.ID || was.CopiedAt != o.CopiedAt || !bytes.Equal(was.Description, description) {
			changes[k.String()] = &catalog.Followed{ID: o.ID, CopiedAt: o.CopiedAt, Description: description}
		}
	}
	clear(m.touched)
	return changes, nil
}

// Table returns nil if none is followed that has the OID.
func (m *Mirror) Table(oid uint32) *Object { return m.objects[key{source.Table, oid}] }

// Tables returns those that have rows of their own, largest first.
func (m *Mirror) Tables() []*Object {
	return slices.DeleteFunc(slices.Clone(m.ordered), func(o *Object) bool { return !o.HasRows() })
}

// Uncopied returns those of the Tables that need a copy.
func (m *Mirror) Uncopied() []*Object {
	return slices.DeleteFunc(m.Tables(), func(o *Object) bool { return o.CopiedAt != 0 })
}

// Partitioned returns the OIDs of the other tables.
func (m *Mirror) Partitioned() (oids []uint32) {
	for _, o := range m.ordered {
		if o.PartitionKey != "" {
			oids = append(oids, o.OID)
		}
	}
	return oids
}

// SetCopied records where a table has been copied, or with 0, that it must be.
func (m *Mirror) SetCopied(table *Object, at catalog.LSN) {
	table.CopiedAt, table.earlier, m.touched[keyOf(&table.Object)] = at, nil, true
	delete(m.rewritten, table)
}

// SetTruncated records that the stream has truncated a table.
func (m *Mirror) SetTruncated(table *Object) { m.truncated[table] = true }

// DoubtRewritten is for when the stream has passed the catalog. A table whose new file no TRUNCATE
// accounts for may have been unlogged meanwhile, and so must be copied. It reports whether any must.
func (m *Mirror) DoubtRewritten() (some bool) {
	for table := range m.rewritten {
		if !m.truncated[table] && m.Table(table.OID) == table {
			m.SetCopied(table, 0)
			some = true
		}
	}
	clear(m.rewritten)
	clear(m.truncated)
	return some
}

// Altered reports whether applying a table's changes takes something that is not stored, such as the columns that it has had.
func (m *Mirror) Altered(table *Object) bool { return table.earlier != nil || m.rewritten[table] }

// Fit returns the column that each value of a change is for, given their types and where its transaction committed.
// Names would mislead, since any number of renames may lie between. It returns false unless there is just one answer.
func (o *Object) Fit(types []uint32, modifiers []int32, at catalog.LSN) (numbers []int, found bool) {
	for _, s := range append([]shape{{o.Sent(), at + 1}}, o.earlier...) {
		fits, own := at < s.until && len(s.columns) == len(types), make([]int, len(s.columns))
		for i, c := range s.columns {
			fits, own[i] = fits && c.TypeOID == types[i] && c.Modifier == modifiers[i], c.Number
		}
		if fits && found && !slices.Equal(own, numbers) {
			return nil, false
		} else if fits {
			numbers, found = own, true
		}
	}
	return numbers, found
}

// LeftOut says what is not here as it is at the source, and why.
func (m *Mirror) LeftOut() (lines []string) {
	for _, o := range m.ordered {
		if o.Refusal != "" {
			lines = append(lines, o.String()+": "+o.Refusal)
		}
		for _, c := range o.Columns {
			switch column := "column " + o.SQL() + "." + text.QuoteIdentifier(c.Name); {
			case c.Absent:
				lines = append(lines, column+": the table was created here without it")
			case c.Lacking != "" && o.Parent == 0:
				lines = append(lines, column+": it is kept as text, since Shoal has no type "+c.Lacking)
			}
		}
		for _, k := range o.Keys {
			if k.Refusal != "" {
				lines = append(lines, "constraint "+text.QuoteIdentifier(k.Name)+" of "+o.SQL()+": "+k.Refusal)
			}
		}
	}
	return lines
}

// IsRefusal reports whether an error is a statement's own fault, so that trying it again as it is would not help.
func IsRefusal(err error) bool {
	return err != nil && (sqlerr.AsDataError(sqlerr.From(err)) != nil || sqlerr.Is(err, sqlerr.InternalError))
}

// lacksConstraint reports whether Constrain has something to add to the object.
func (o *Object) lacksConstraint() bool {
	untried := func(k source.Key) bool { return !k.Tried }
	return o.Kind == source.Table && (slices.ContainsFunc(o.Columns, lacksNotNull) || slices.ContainsFunc(o.Keys, untried))
}

func lacksNotNull(c source.Column) bool { return c.NotNull && !c.Checked && !c.Absent }

// Constrain adds the keys and NOT NULLs that the source has come to have. The rows must have caught up with its catalog.
func (m *Mirror) Constrain(target Target) error {
	if !m.unconstrained {
		return nil
	}
	var jobs, references []*job
	for _, o := range m.ordered {
		if o.Kind != source.Table {
			continue
		}
		for i := range o.Columns {
			if c := &o.Columns[i]; lacksNotNull(*c) {
				c.Checked, m.touched[keyOf(&o.Object)] = true, true
				jobs = append(jobs, optional(o, alterColumn(o, c)+" SET NOT NULL"))
			}
		}
		for i := range o.Keys {
			k := &o.Keys[i]
			if k.Tried {
				continue
			}
			k.Tried, k.Refusal, m.touched[keyOf(&o.Object)] = true, "", true
			add := optional(o, "ALTER TABLE "+o.SQL()+" ADD CONSTRAINT "+text.QuoteIdentifier(k.Name)+" "+k.Definition)
			add.refused = func(err error) *job {
				had := []sqlerr.Code{sqlerr.DuplicateObject, sqlerr.DuplicateTable, sqlerr.InvalidTableDefinition} // a user has made the table
				if !slices.Contains(had, sqlerr.From(err).Code) {
					k.Refusal = err.Error()
				}
				return nil
			}
			if strings.HasPrefix(k.Definition, "FOREIGN") {
				references = append(references, add)
			} else {
				jobs = append(jobs, add)
			}
		}
	}
	m.unconstrained = false
	return runAll(target, append(jobs, references...))
}
