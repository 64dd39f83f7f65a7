package bind

import (
	"cmp"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/types"
)

// A write does not check keys. It claims the values that it adds, removes or refers to, and the engine has
// CheckClaim and ActOnClaim plan the rest once the statement's rows are in its transaction.

// claimPlanner gives a Write its claims.
type claimPlanner struct {
	*inserter
	write *plan.Write
	change
	// before and after are the versions of each row. One has no columns if the write has no such version.
	before, after keyedRow
	// inserts, updates and deletes say which becomes of a row.
	inserts, updates, deletes *expr.Expr
}

// keysOf returns the keys that a write to a table must keep: its own, and those that refer to it.
func (b *Binder) keysOf(table *catalog.Table) (own, referring []tableKey) {
	keys := catalog.KeysOf(b.Catalog, table)
	return b.enforced(keys.Own), b.enforced(keys.Referring)
}

// claim adds the claims of a write whose Row is in the order of the table's columns, as is old.
func (in *inserter) claim(w *write, c change, old []expr.Column, own, referring []tableKey) error {
	p := &claimPlanner{
		inserter: in, write: w.Write, change: c, before: keyedRow{&in.table.Header, old}, after: keyedRow{&in.table.Header, w.Row},
		inserts: expr.False, updates: expr.False, deletes: expr.False,
	}
	switch id := w.Replaces.Ref(); {
	case w.Replaces.ID == 0:
		p.inserts = expr.True
	case w.DeletesOnly():
		p.deletes = expr.True
	case w.command == "UPDATE":
		p.updates = expr.True
	case w.command == "INSERT":
		p.inserts, p.updates = expr.IsNull(id), isNotNull(id)
	default:
		p.inserts, p.updates, p.deletes = expr.IsNull(id), expr.And(isNotNull(id), expr.Not(isComplemented(id))), isComplemented(id)
	}
	for i := 0; i < len(own) && !w.DeletesOnly(); i++ {
		if err := p.claimStored(own[i]); err != nil {
			return err
		}
	}
	for i := 0; i < len(referring) && w.Replaces.ID != 0; i++ {
		if err := p.claimRemoved(referring[i]); err != nil {
			return err
		}
	}
	return nil
}

// newClaim returns a claim without rows.
func newClaim(key tableKey, use catalog.KeyUse, cause catalog.Cause) catalog.Claim {
	c := catalog.Claim{Key: key.Key, Use: use, Cause: cause, On: key.table.Root().ID, Columns: columnsOf(key.table, key.Columns)}
	if key.referenced != nil {
		c.On = key.referenced.Root().ID
	}
	if use == catalog.KeyRemoved {
		c.Columns = columnsOf(key.referenced, key.ReferencedColumns)
	}
	return c
}

// storingUse returns the use that a new row makes of a key of its table.
func storingUse(key catalog.Key) catalog.KeyUse {
	if key.IsUnique() {
		return catalog.KeyAdded
	}
	return catalog.KeyReferenced
}

func (p *claimPlanner) claimStored(key tableKey) error {
	stored, err := p.keyOf(key, p.after)
	if err != nil {
		return err
	}
	claim, changed := newClaim(key, storingUse(key.Key), catalog.ByWrite), p.changed(key.table, key.Columns, key.IsPlain())
	if !slices.ContainsFunc(p.arbiters, func(arbiter tableKey) bool { return arbiter.Table == key.Table && arbiter.Name == key.Name }) {
		p.add(claim, stored, either(p.inserts, changed), p.after)
		return nil
	}
	p.add(claim, stored, changed, p.after)
	claim.Cause = catalog.ByUpsert
	if p.write.Replaces.ID == 0 {
		claim.Cause = catalog.BySkipping
	}
	p.add(claim, stored, p.inserts, p.after)
	return nil
}

func (p *claimPlanner) claimRemoved(key tableKey) error {
	removed, err := p.referencedKeyOf(key, p.before)
	if err != nil {
		return err
	}
	deleted, changed := p.deletes, p.changed(key.referenced, key.ReferencedColumns, true)
	if p.updates != expr.False && !p.table.IsWithin(key.referenced.ID) { // to that partition, a row that leaves it is deleted
		was, wasErr := p.isIn(key.referenced, p.before)
		is, isErr := p.isIn(key.referenced, p.after)
		if err := cmp.Or(wasErr, isErr); err != nil {
			return err
		}
		deleted, changed = expr.And(was, expr.Or(deleted, expr.And(p.updates, expr.Not(is)))), expr.And(changed, was, is)
	}
	p.add(newClaim(key, catalog.KeyRemoved, catalog.ByDelete), removed, deleted, p.before)
	p.add(newClaim(key, catalog.KeyRemoved, catalog.ByWrite), removed, changed, p.before)
	if changed != expr.False && key.OnUpdate == catalog.Cascade {
		claim := &p.write.Claims[len(p.write.Claims)-1]
		for _, column := range columnsOf(key.referenced, key.ReferencedColumns) {
			claim.Columns, claim.Kept = append(claim.Columns, catalog.Successor(column)), append(claim.Kept, p.after.column(column.ID).Ref())
		}
	}
	return nil
}

// isIn returns a condition, which is never null, that a row of the table is in one of its partitions.
func (p *claimPlanner) isIn(partition *catalog.Table, row keyedRow) (*expr.Expr, error) {
	within, err := p.withinPartition(p.table, row.columns, partition, nil)
	if err != nil {
		return nil, err
	}
	return expr.Case(types.Bool, within, expr.True, expr.False), nil
}

// changed returns the condition that a row is updated, and may then differ in a key that some columns of a table or partition make.
func (p *claimPlanner) changed(of *catalog.Table, ids []catalog.ColumnID, plain bool) *expr.Expr {
	if p.updates == expr.False || !p.table.IsWithin(of.ID) { // the row may move into or out of that partition
		return p.updates
	}
	var differences []*expr.Expr
	for _, id := range ids {
		place := p.table.Position(id)
		if p.row[place].Equal(p.old[place]) {
			continue
		} else if !plain {
			return p.updates
		}
		was, is := p.before.columns[place].Ref(), p.after.columns[place].Ref()
		if kind := was.Type.Kind; kind == types.KindFloat4 || kind == types.KindFloat8 || kind == types.KindNumeric { // -0 for 0 is a change to cascade
			was, is = expr.Cast(was, types.Text), expr.Cast(is, types.Text)
		}
		differences = append(differences, expr.Not(expr.NotDistinct(was, is)))
	}
	if differences == nil {
		return expr.False
	}
	return expr.And(p.updates, expr.Or(differences...))
}

func either(x, y *expr.Expr) *expr.Expr {
	if x == expr.True {
		return x
	}
	return expr.Or(x, y)
}

// add claims a key's values in the rows that meet a condition.
func (p *claimPlanner) add(claim catalog.Claim, key rowKey, when *expr.Expr, row keyedRow) {
	if when == expr.False {
		return
	}
	planned := plan.Claim{Claim: claim, When: expr.And(when, key.counts), Hashed: append(slices.Clone(key.values), salt(claim.Key))}
	inserted := p.write.Replaces.ID == 0 || claim.Cause == catalog.ByUpsert
	planned.Ordered = inserted && claim.Key.IsUnique() && claim.Key.IsPlain() && !claim.Key.NullsEqual && len(key.values) == len(claim.Columns)
	if p.write.Replaces.ID != 0 {
		planned.Kept = []*expr.Expr{}
		for _, column := range claim.Columns {
			planned.Kept = append(planned.Kept, row.column(column.ID).Ref())
		}
	}
	p.write.Claims = append(p.write.Claims, planned)
}

// salt keeps apart the hashes of a table's keys. Both ends of a foreign key have the same.
func salt(key catalog.Key) *expr.Expr {
	var mixed int64
	ids := key.Columns
	if key.Kind == catalog.ForeignKey {
		mixed, ids = -1, key.ReferencedColumns
	}
	for _, id := range ids {
		mixed = mixed*1021 + int64(id)
	}
	return expr.Int(types.Int8, mixed)
}

// ClaimsOfRows returns the claims of a step that moves all the rows that a table or partition has.
func ClaimsOfRows(ctx Context, step *statement.ClaimRows) (claims []catalog.Claim) {
	table, _ := ctx.Catalog.ByID(step.Table).(*catalog.Table)
	rows := ctx.Catalog.Contents(step.Table)
	if table == nil || rows.Rows == 0 {
		return nil
	}
	keys, referring := newBinder(parse.Statement{}, ctx).keysOf(table)
	if step.Leaving {
		keys = referring
	}
	for _, key := range keys {
		use := storingUse(key.Key)
		if step.Leaving {
			use = catalog.KeyRemoved
		}
		claim := newClaim(key, use, catalog.ByDefinition)
		claim.Rows = rows
		concerned := step.Columns == nil || slices.ContainsFunc(claim.Columns, func(c catalog.Column) bool { return slices.Contains(step.Columns, c.ID) })
		if concerned && (key.Valid || !step.OnlyValid) {
			claims = append(claims, claim)
		}
	}
	return claims
}
