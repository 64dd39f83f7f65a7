package distribute

import (
	"cmp"
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// form is the way in which rows are spread over the peers.
type form uint8

const (
	single     form = iota // all on the coordinator
	arbitrary              // each on some peer
	replicated             // all on every peer
	hashed                 // each on route[hash(keys) mod len(route)]
)

// distribution says which peers hold which rows. It is immutable.
type distribution struct {
	form form
	keys []class
	// route is nil if the rows are not hashed after all, but divided by ranges of the scans' one key.
	route []plan.Peer
	// scans, if any, are the tables whose buckets or ranges these are.
	scans []*plan.Scan
	// joins are those that must run as planned for the rows to be where this says.
	joins []*plan.Join
	// obstacle, unless empty, says why using those would be slower than an exchange.
	obstacle string
}

// class is the expressions that equal one hashed key. Since a column id has one
// meaning in a plan, a member whose columns have been dropped is harmless.
type class []member

type member struct {
	value *expr.Expr
	// scattered means that an outer join has put nulls of this column on any peer.
	// Where it is not null it still equals the key.
	scattered bool
}

func hashedBy(keys []*expr.Expr, route []plan.Peer) distribution {
	d := distribution{form: hashed, route: route}
	for _, key := range keys {
		d.keys = append(d.keys, class{{value: key.Uncast()}})
	}
	return d
}

func (c class) find(e *expr.Expr) (member, bool) {
	e = e.Uncast()
	for _, m := range c {
		if m.value.Equal(e) {
			return m, true
		}
	}
	return member{}, false
}

// locates reports whether rows with equal values of e agree in this key. If
// withNulls is set, that must hold of the rows in which e is null too.
func (c class) locates(e *expr.Expr, withNulls bool) bool {
	m, found := c.find(e)
	return found && (!m.scattered || !withNulls)
}

// constants returns the members that show the key to be the same in every row.
func (c class) constants() (found class) {
	for _, m := range c {
		if m.value.Op == expr.OpConst {
			found = append(found, m)
		}
	}
	return found
}

// groups reports whether rows that are alike in the columns are on one peer.
func (d distribution) groups(columns []expr.Column) bool {
	for _, key := range d.keys {
		if key.constants() == nil && !slices.ContainsFunc(columns, func(column expr.Column) bool { return key.locates(column.Ref(), true) }) {
			return false
		}
	}
	return d.form == hashed
}

// alike reports whether rows of d and other whose keys are equal are on one peer.
func (d distribution) alike(other distribution) bool {
	return d.form == hashed && other.form == hashed && len(d.keys) == len(other.keys) && slices.Equal(d.route, other.route)
}

// mapKeys returns d with each class replaced. It is arbitrary if a class is left empty.
func (d distribution) mapKeys(replace func(i int, key class) class) distribution {
	d.keys = slices.Clone(d.keys)
	for i, key := range d.keys {
		d.keys[i] = replace(i, slices.Clip(key))
		if len(d.keys[i]) == 0 {
			return distribution{form: arbitrary}
		}
	}
	return d
}

// copies returns the outputs whose values are members of c.
func (c class) copies(output []expr.Column, values []*expr.Expr) (found class) {
	for i, value := range values {
		if m, ok := c.find(value); ok {
			found = append(found, member{output[i].Ref(), m.scattered})
		}
	}
	return found
}

// project returns the distribution of columns that are computed as values.
func (d distribution) project(output []expr.Column, values []*expr.Expr) distribution {
	return d.mapKeys(func(_ int, key class) class { return append(key.copies(output, values), key.constants()...) })
}

// intersect returns what holds of the rows of d and other together. Neither is replicated.
func (d distribution) intersect(other distribution) distribution {
	if d.form == single && other.form == single {
		return d
	}
	if !d.alike(other) {
		return distribution{form: arbitrary}
	}
	return d.with(other).mapKeys(func(i int, key class) (common class) {
		for _, m := range key {
			if twin, found := other.keys[i].find(m.value); found {
				common = append(common, member{m.value, m.scattered || twin.scattered})
			}
		}
		return common
	})
}

// with returns d, depending also on all that another distribution does, which is alike.
func (d distribution) with(other distribution) distribution {
	d.scans, d.joins, d.obstacle = slices.Concat(d.scans, other.scans), slices.Concat(d.joins, other.joins), cmp.Or(d.obstacle, other.obstacle)
	return d
}

// nullExtended returns what is left of c when an outer join may replace its columns
// by nulls. Other expressions go, since they need not be null then.
func (c class) nullExtended() (left class) {
	for _, m := range c {
		if m.value.Op == expr.OpColumn {
			left = append(left, member{m.value, true})
		}
	}
	return left
}
