package state

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
)

// own reverses setOwn.
func (d *Definition) own() (columns []catalog.PartitionColumn, checks []catalog.Constraint, verified []string) {
	for _, c := range d.Columns {
		columns = append(columns, catalog.PartitionColumn{ID: c.ID, NotNull: c.NotNull, Default: c.Default, Uses: c.Uses})
	}
	for _, c := range d.Constraints {
		if c.Kind == catalog.Check && c.Condition == "" {
			verified = append(verified, c.Name)
		} else {
			checks = append(checks, catalog.Constraint(c))
		}
	}
	return columns, checks, verified
}

// object reverses setObject. It returns nil for a definition that it does not know.
func (d *Definition) object(header catalog.Header) catalog.Relation {
	switch {
	case d.Kind == KindSequence && d.Series != nil:
		header.Columns = catalog.SequenceColumns
		sequence := &catalog.Sequence{Header: header, Table: d.BelongsTo, Identity: d.Identity, Series: *d.Series}
		if len(d.OfColumns) > 0 {
			sequence.Column = d.OfColumns[0]
		}
		return sequence
	case d.Kind == kindRoutine && d.Routine != nil:
		return &catalog.Routine{Header: header, Uses: d.Reads, RoutineShape: *d.Routine}
	case d.Kind == kindIndex && d.Index != nil:
		return &catalog.Index{Header: header, Table: d.BelongsTo, OfColumns: d.OfColumns, Uses: d.Reads, IndexShape: *d.Index}
	case d.Kind == KindExtension:
		return &catalog.Extension{Header: header}
	case d.IsType():
		return d.asType(header)
	default:
		return nil
	}
}

// Needs returns all that d cannot be without, apart from its parent and a partition's table.
func (d *Definition) Needs() []catalog.ID {
	ids := append(slices.Clone(d.Reads), d.BelongsTo, d.OfType)
	for _, c := range d.Columns {
		ids = append(ids, c.needs()...)
	}
	for _, c := range d.Constraints {
		ids = append(ids, c.Uses...)
	}
	for _, part := range d.KeyExpressions {
		ids = append(ids, part.Uses...)
	}
	slices.Sort(ids)
	return slices.DeleteFunc(slices.Compact(ids), func(id catalog.ID) bool { return id == 0 })
}

// renameChildren defines a schema's relations again, since each has the schema's name in its own.
func (s *Snapshot) renameChildren(schema catalog.ID) error {
	for _, e := range s.Children(schema) {
		if err := s.define(e.Definition); err != nil {
			return err
		}
	}
	return nil
}
