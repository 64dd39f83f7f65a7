package bind

import (
	"slices"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/authorize"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/plan"
)

// guardView returns a view's rows as its reader gets them. needs are those of its query. Unless the reader
// could meet them too, the view is all that stands between them and some rows, and is a barrier by default.
func (b *Binder) guardView(view *catalog.View, rows plan.Node, needs []access.Need) plan.Node {
	hides := b.hidesFrom(b.Actor, needs)
	if hides {
		plan.Conceal(rows)
	}
	if barrier := view.Options.SecurityBarrier; barrier == nil && hides || barrier != nil && *barrier {
		return behindBarrier(rows)
	}
	return rows
}

// hidesFrom reports whether a view with some needs reads what its reader, or the user, could not.
func (b *Binder) hidesFrom(reader access.Actor, needs []access.Need) bool {
	return slices.ContainsFunc(needs, func(need access.Need) bool { return !couldMeet(reader, need) || !couldMeet(b.user, need) })
}

// couldMeet reports whether a need that may be another role's gives nothing that the actor does not have.
func couldMeet(actor access.Actor, need access.Need) bool {
	if need.Role == actor.ID {
		return true
	}
	need.Role = actor.ID
	return authorize.Needs(actor, need) == nil && (need.Object == nil || actor.SeesAllRows(need.Object))
}

// behindBarrier puts a barrier above whatever may drop rows. It goes beneath the view's own columns,
// so that a condition on one that can fail is seen not to be leakproof.
func behindBarrier(node plan.Node) plan.Node {
	switch node.(type) {
	case *plan.Scan, *plan.Values, *plan.Barrier:
		return node
	case *plan.Project, *plan.Sort, *plan.Union:
		for _, input := range node.Inputs() {
			*input = behindBarrier(*input)
		}
		return node
	}
	return &plan.Barrier{Unary: plan.Over(node)}
}
