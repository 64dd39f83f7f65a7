package bind

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// KeyCheck finds the values that break a claim. Its plans read every row, whoever may.
type KeyCheck struct {
	// Plans each give some values, the last just those that break it. The others are quicker, and give none unless the next might.
	Plans []*plan.Query
	// Table has the Columns that the values are made of.
	Table   *catalog.Table
	Columns []catalog.ColumnID

	violation *sqlerr.Error
	// labels name the parts of a value, and complaint says what is wrong with it.
	labels    []string
	complaint string
	matchFull bool
	// binder is set for a unique key.
	binder *claimBinder
}

// InTheWay plans the ids of the rows that have the value of which Violation tells. It returns nil unless the key is a unique one.
func (c *KeyCheck) InTheWay(rows *vector.Batch) *plan.Query {
	b := c.binder
	if b == nil {
		return nil
	}
	rel := b.scanAll(*c.Table, b.Catalog.Contents(c.Table.ID))
	id := b.readRowID(rel.node.(*plan.Scan))
	stored, same := b.keyed(rel.node, keyedRow{&c.Table.Header, rel.columns}, false), expr.True
	for i, value := range stored.values {
		wanted := expr.Const(value.Type, rows.Columns[i].Value(0))
		same = expr.And(same, equalValues([]*expr.Expr{value}, []*expr.Expr{wanted}, wanted.Value.Null))
	}
	return b.step(plan.Keep(b.filter(stored.node, same), []expr.Column{id})).Plan
}

// Violation returns the error for the first of some rows that the last plan has given.
func (c *KeyCheck) Violation(env *function.Env, rows *vector.Batch, showValues bool) *sqlerr.Error {
	switch {
	case c.matchFull && slices.ContainsFunc(rows.Columns, func(v *vector.Vector) bool { return v.IsNull(0) }):
		return c.violation.WithDetail("MATCH FULL does not allow mixing of null and nonnull key values.")
	case c.complaint == "":
		return c.violation
	case showValues:
		return c.violation.WithDetail("Key (%s)=(%s) %s.", strings.Join(c.labels, ", "), codec.DescribeRow(env, rows.Columns, 0), c.complaint)
	case c.violation.Code == sqlerr.ForeignKeyViolation:
		return c.violation.WithDetail("Key %s.", c.complaint)
	}
	return c.violation
}

// claimBinder plans what follows from a claim.
type claimBinder struct {
	*scope
	claim catalog.Claim
	// key is the claim's as it is defined now.
	key tableKey
	// err is the first that binding the key's expressions has given.
	err error
}

// keyedRows is the rows that a key binds, of a table or of a transition table.
type keyedRows struct {
	node plan.Node
	keyedRow
	values []*expr.Expr
}

// newClaimBinder returns nil if the key is no longer enforced.
func newClaimBinder(ctx Context, claim catalog.Claim) *claimBinder {
	c := &claimBinder{scope: newBinder(parse.Statement{}, ctx).newScope(nil), claim: claim}
	keys := c.enforced(currentKey(ctx.Catalog, claim.Key))
	if keys == nil {
		return nil
	}
	c.key = keys[0]
	now := newClaim(c.key, claim.Use, claim.Cause).Columns
	if len(claim.Columns) < len(now) || !slices.EqualFunc(now, claim.Columns[:len(now)], func(x, y catalog.Column) bool { return x.Type == y.Type }) {
		c.claim.Rows, c.claim.Few, c.claim.Distinct = nil, nil, nil // a column has been given another type since
	}
	c.claim.Columns = append(now, claim.Columns[min(len(now), len(claim.Columns)):]...)
	return c
}

// currentKey returns a key as it is defined now, perhaps under another name, or nothing.
func currentKey(in catalog.Catalog, key catalog.Key) []catalog.Key {
	if key.Index != nil {
		if index, exists := in.ByID(key.Index.ID).(*catalog.Index); exists {
			return []catalog.Key{index.Key()}
		}
		return nil
	}
	table, exists := in.ByID(key.Table).(*catalog.Table)
	if !exists {
		return nil
	}
	same := slices.DeleteFunc(table.DeclaredKeys(), func(other catalog.Key) bool { return !key.SameKey(other.Constraint) })
	if at := slices.IndexFunc(same, func(other catalog.Key) bool { return other.Name == key.Name }); at >= 0 {
		return same[at:][:1]
	}
	return same
}

// CheckClaim plans the check of a claim on the rows that a catalog has. It returns nil if there is nothing to check.
// With unaided, nothing that the claim's statement has found out is relied on.
func CheckClaim(ctx Context, claim catalog.Claim, unaided bool) (*KeyCheck, error) {
	if !unaided && (claim.Cause == catalog.BySkipping || claim.Cause == catalog.ByUpsert && claim.Distinct != nil) {
		return nil, nil
	}
	c := newClaimBinder(ctx, claim)
	if c == nil || ctx.Catalog.Contents(c.key.Table).Rows == 0 {
		return nil, nil
	}
	check := &KeyCheck{Table: c.key.table, Columns: c.key.Columns}
	switch {
	case claim.Cause == catalog.ByUpsert && !unaided:
		check.Plans, check.violation = []*plan.Query{c.repeats(c.claimed())}, catalog.ErrAffectedTwice
		return check, c.err
	case c.key.IsUnique():
		c.checkUnique(check)
	case claim.Use == catalog.KeyRemoved && c.claim.Rows != nil:
		c.checkUnreferenced(check, claim.Action() == catalog.Restrict && !unaided && c.key.referenced.Parent == nil)
	default:
		c.checkPresent(check)
	}
	check.violation.Schema, check.violation.Table, check.violation.Constraint = c.key.table.Name.Schema, c.key.table.Name.Name, c.key.Name
	return check, c.err
}

func (c *claimBinder) checkUnique(check *KeyCheck) {
	if distinct := c.claim.Distinct; distinct != nil && c.claim.Few == nil && c.key.Table == c.claim.On {
		check.Plans = append(check.Plans, c.othersWithin(distinct))
	}
	rows := c.stored(false)
	// Any repeat of a valid key is the claim's, so its rows serve only to leave most of the table out.
	if claimed := c.claim.Rows; claimed != nil && (!c.key.Valid || 2*claimed.Rows < c.Catalog.Contents(c.key.Table).Rows || c.claim.Few != nil) {
		rows = c.amongClaimed(rows)
	}
	check.Plans, check.labels, check.binder = append(check.Plans, c.repeats(rows)), c.labels(c.key.table, c.key.Parts()), c
	check.violation, check.complaint = sqlerr.New(sqlerr.UniqueViolation, `duplicate key value violates unique constraint "%s"`, c.key.Name), "already exists"
	if c.claim.Cause == catalog.ByValidation || c.claim.Cause == catalog.ByDefinition {
		check.violation.Message, check.complaint = fmt.Sprintf(`could not create unique index "%s"`, c.key.Name), "is duplicated"
	}
}

// othersWithin gives a row if the table has more rows in the range of some distinct values than those that have them.
func (c *claimBinder) othersWithin(distinct *catalog.DistinctRange) *plan.Query {
	rows, count := c.stored(false), c.countRows()
	first := rows.values[0]
	within := expr.And(expr.Compare(vector.GreaterOrEqual, first, expr.Const(first.Type, distinct.Least)), expr.Compare(vector.LessOrEqual, first, expr.Const(first.Type, distinct.Greatest)))
	total := &plan.Aggregate{Unary: plan.Over(c.filter(rows.node, within)), Calls: []plan.AggregateCall{count}}
	return c.step(c.filter(total, expr.Compare(vector.Greater, count.Output.Ref(), expr.Int(types.Int8, distinct.Count)))).Plan
}

// repeats finds the values that several rows have.
func (c *claimBinder) repeats(rows keyedRows) *plan.Query {
	values := c.project(rows.node, rows.values, nil)
	count := c.countRows()
	groups := &plan.Aggregate{Unary: plan.Over(values), Keys: slices.Clone(values.Output), Calls: []plan.AggregateCall{count}}
	return c.step(plan.Keep(c.filter(groups, expr.Compare(vector.Greater, count.Output.Ref(), expr.Int(types.Int8, 1))), values.Output)).Plan
}

// checkPresent finds the claimed references that lead nowhere. Whether rows still have them, which may take a scan of their table, is asked last.
func (c *claimBinder) checkPresent(check *KeyCheck) {
	orphans := c.stored(false)
	if c.claim.Rows != nil {
		check.Plans = append(check.Plans, c.shown(c.withoutReferenced(c.claimed()), c.key.Columns))
		orphans = c.amongClaimed(orphans)
	}
	check.Plans = append(check.Plans, c.shown(c.withoutReferenced(orphans), c.key.Columns))
	check.labels, check.matchFull = c.labels(c.key.table, c.key.Parts()), c.key.MatchFull
	check.violation = sqlerr.New(sqlerr.ForeignKeyViolation, `insert or update on table "%s" violates foreign key constraint "%s"`, c.key.table.Name.Name, c.key.Name)
	check.complaint = fmt.Sprintf(`is not present in table "%s"`, c.key.referenced.Name.Name)
}

// checkUnreferenced finds the removed values that rows still refer to. Unless it restricts, it passes over those that another row has now.
func (c *claimBinder) checkUnreferenced(check *KeyCheck, restricts bool) {
	gone, referring := c.claimed(), c.narrowed(c.stored(false))
	if !restricts {
		gone = c.withoutReferenced(gone)
	}
	gone.node = &plan.Join{Kind: plan.SemiJoin, Left: gone.node, Right: referring.node, Condition: equalValues(gone.values, referring.values, false)}
	check.Plans, check.Table, check.Columns = []*plan.Query{c.shown(gone, c.key.ReferencedColumns)}, c.key.referenced, c.key.ReferencedColumns
	check.labels = c.labels(c.key.referenced, catalog.Key{Constraint: catalog.Constraint{Columns: c.key.ReferencedColumns}}.Parts())
	check.violation = sqlerr.New(sqlerr.ForeignKeyViolation, `update or delete on table "%s" violates foreign key constraint "%s" on table "%s"`,
		c.key.referenced.Name.Name, c.key.Name, c.key.table.Name.Name)
	check.complaint = fmt.Sprintf(`is still referenced from table "%s"`, c.key.table.Name.Name)
}

func (c *claimBinder) shown(rows keyedRows, ids []catalog.ColumnID) *plan.Query {
	var values []*expr.Expr
	for _, id := range ids {
		values = append(values, rows.column(id).Ref())
	}
	return c.step(c.project(rows.node, values, nil)).Plan
}

func (c *claimBinder) labels(table *catalog.Table, parts []catalog.IndexKey) (labels []string) {
	for _, part := range parts {
		if part.Expression == "" {
			labels = append(labels, quoteName(table.Columns[table.Position(part.Column)].Name))
		} else {
			text, _ := SpellExpression(c.Context, &table.Header, Expression{Text: part.Expression, Reads: c.key.Columns}) // it has just been bound
			labels = append(labels, text)
		}
	}
	return labels
}

// withoutReferenced leaves the rows whose values the referenced table lacks.
func (c *claimBinder) withoutReferenced(rows keyedRows) keyedRows {
	referenced := c.narrowed(c.stored(true))
	rows.node = &plan.Join{Kind: plan.AntiJoin, Left: rows.node, Right: referenced.node, Condition: equalValues(rows.values, referenced.values, false)}
	return rows
}

// keyed leaves the rows that the key binds. They are of the referenced table, or else of the key's own.
func (c *claimBinder) keyed(node plan.Node, row keyedRow, referenced bool) keyedRows {
	keyOf := c.keyOf
	if referenced {
		keyOf = c.referencedKeyOf
	}
	key, err := keyOf(c.key, row)
	c.err = cmp.Or(c.err, err)
	return keyedRows{c.filter(node, key.counts), row, key.values}
}

// scanAll reads some contents as a table's. The optimizer must not take its keys for valid, since they may not hold just now.
func (c *claimBinder) scanAll(table catalog.Table, contents *catalog.Contents) *relation {
	table.Constraints = slices.Clone(table.Constraints)
	for i := range table.Constraints {
		table.Constraints[i].Valid = false
	}
	return c.scan(&plan.Stored{Table: &table, Contents: contents}, access.Need{Kind: access.NeedNothing, Role: c.Actor.ID})
}

// stored returns the rows of the referenced table, or else of the key's own.
func (c *claimBinder) stored(referenced bool) keyedRows {
	table := c.key.table
	if referenced {
		table = c.key.referenced
	}
	rel := c.scanAll(*table, c.Catalog.Contents(table.ID))
	return c.keyed(rel.node, keyedRow{&table.Header, rel.columns}, referenced)
}

// claimed returns the rows of the transition table.
func (c *claimBinder) claimed() keyedRows {
	header := catalog.Header{Name: c.key.table.Name, Columns: c.claim.Columns}
	var rel *relation
	if c.claim.Few == nil {
		rel = c.scanAll(catalog.Table{Header: header, Distribution: catalog.Distribution{Buckets: 1}}, c.claim.Rows)
	} else {
		rel = c.constantRows(header.Columns, c.fewRows()...)
	}
	return c.keyed(rel.node, keyedRow{&header, rel.columns}, c.claim.Use == catalog.KeyRemoved)
}

func (c *claimBinder) fewRows() (rows [][]*expr.Expr) {
	for _, values := range c.claim.Few {
		row := make([]*expr.Expr, len(values))
		for i, value := range values {
			row[i] = expr.Const(c.claim.Columns[i].Type, value)
		}
		rows = append(rows, row)
	}
	return rows
}

// narrowed leaves, if the claim has few rows, just those of some others that have one of their values. Constants prune
// partitions and blocks before the plan is distributed, so that the check of a small write stays on one node.
func (c *claimBinder) narrowed(rows keyedRows) keyedRows {
	if c.claim.Few == nil || c.err != nil {
		return rows
	}
	claimed := c.claimed()
	var alternatives []*expr.Expr
	for _, row := range c.fewRows() {
		constants, values := map[expr.ColumnID]*expr.Expr{}, make([]*expr.Expr, len(claimed.values))
		for i, column := range claimed.columns {
			constants[column.ID] = row[i]
		}
		same := expr.True
		for i := range values {
			values[i] = claimed.values[i].Substitute(constants)
			null := values[i].Op != expr.OpConst || values[i].Value.Null
			same = expr.And(same, equalValues(rows.values[i:i+1], values[i:], null && c.matchesNulls()))
		}
		alternatives = append(alternatives, same)
	}
	rows.node = c.filter(rows.node, expr.Or(alternatives...))
	return rows
}

// matchesNulls reports whether a claimed value with a null in it stands for the rows that have the same.
func (c *claimBinder) matchesNulls() bool { return c.key.NullsEqual || c.key.MatchFull }

// amongClaimed leaves the rows that have a claimed value.
func (c *claimBinder) amongClaimed(rows keyedRows) keyedRows {
	if c.claim.Few != nil && !c.key.IsPartial() {
		return c.narrowed(rows)
	}
	claimed := c.claimed()
	rows.node = &plan.Join{Kind: plan.SemiJoin, Left: c.narrowed(rows).node, Right: claimed.node, Condition: equalValues(rows.values, claimed.values, c.matchesNulls())}
	return rows
}
