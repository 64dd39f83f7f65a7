package bind

import (
	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// address is what a source of a stored table needs for the system columns ctid and xmax.
type address struct {
	scope *scope
	// rows has the table's scan, which gives id once that is wanted.
	rows plan.Node
	id   expr.Column
	// written is set where the source stands for the rows that a write stores, which have no place yet.
	written bool
	// updated, unless nil, says which of those an upsert has updated.
	updated *expr.Expr
}

// rowAddress binds ctid. It is stable within a snapshot: compaction moves rows.
func (b *Binder) rowAddress(src *source, at int32) (*expr.Expr, error) {
	a := &src.address
	if a.id.ID == 0 && a.rows != nil {
		plan.Walk(a.rows, func(node plan.Node) {
			if scan, is := node.(*plan.Scan); is && a.id.ID == 0 && scan.Table() != nil && scan.Table().ID == src.stored.Describe().ID {
				a.id = b.readRowID(scan)
				a.scope.matched = append(a.scope.matched, a.id)
			}
		})
	}
	if a.id.ID == 0 || a.written {
		return nil, sqlerr.Unsupported("ctid of a row that is not stored yet, or of a system relation,").At(at)
	}
	b.owners[a.id.ID] = a.scope
	b.need(access.Select, src.stored)
	return internalCall("row_address", types.TID, a.id.Ref()), nil
}

// deleter binds xmax. No row that can be seen has been deleted, but tools test it for 0 to tell what an upsert has inserted.
func (b *Binder) deleter(src *source) *expr.Expr {
	none := expr.Int(types.XID, 0)
	if src.updated == nil {
		return b.unlessPadded(src, none)
	}
	return expr.Case(types.XID, src.updated, expr.Int(types.XID, 1), none)
}
