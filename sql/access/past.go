package access

import (
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// Reading an old snapshot takes the right both today and then. Otherwise a grant would give away the columns that
// were dropped, and the rows that were deleted or masked, to prepare for it. Today's owner may read all of the past.

// Then returns the actor and an object as they were in the snapshot that is read. The object is nil if today's rights are all that count.
func (a Actor) Then(o *Object) (Actor, *Object) {
	if a.Past == nil || a.Inherits(o.Owner) {
		return a, nil
	}
	return Actor{Catalog: a.Past, ID: a.ID, Database: a.Database}, a.Past.Object(o.ID)
}

// always reports whether a test holds today and, if that counts, in the snapshot that is read.
func (a Actor) always(o *Object, test func(Actor, *Object) bool) bool {
	then, was := a.Then(o)
	return test(a, o) && (was == nil || test(then, was))
}

// SeesAllRows reports whether no policy of a table, today's or the snapshot's, applies to the actor.
func (a Actor) SeesAllRows(o *Object) bool {
	return a.always(o, func(a Actor, o *Object) bool { return !a.IsHeldToPolicies(o) })
}

// ReadsAll reports whether the actor may read every row of some columns, or if none is listed, of the whole relation.
// Whatever shows values by another way than a query, as statistics and the details of errors do, must ask this.
func (a Actor) ReadsAll(o *Object, columns ...catalog.ColumnID) bool {
	return a.SeesAllRows(o) && a.always(o, func(a Actor, o *Object) bool {
		return a.Can(Select, o) || len(columns) > 0 && a.CanOnColumns(Select, o, columns...)
	})
}

// CheckPastUsage fails unless the actor could use the schema that a relation was in, in the snapshot that is read.
func (a Actor) CheckPastUsage(o *Object) error {
	then, was := a.Then(o)
	if was == nil {
		return nil
	}
	return inThePast(then.Require(Usage, then.Object(was.Parent)))
}

// Meet fails unless the actor has the privilege that a need of the kind NeedPrivilege asks for on an object.
func (a Actor) Meet(need Need, o *Object) error {
	meet := func(a Actor, o *Object) error {
		if need.ByColumn && a.CanOnColumns(need.AnyOf, o, need.Columns...) {
			return nil
		}
		return a.Require(need.AnyOf, o)
	}
	if err := meet(a, o); err != nil || need.AnyOf != Select && need.AnyOf != Execute {
		return err
	}
	if then, was := a.Then(o); was != nil {
		return inThePast(meet(then, was))
	}
	return nil
}

func inThePast(refusal error) error {
	if refusal == nil {
		return nil
	}
	return sqlerr.From(refusal).WithDetail("The privilege had not been granted as of the snapshot that is being read.")
}
