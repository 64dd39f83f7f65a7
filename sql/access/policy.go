package access

import (
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/catalog"
)

// RowSecurity says which rows of a table each role may read and write.
type RowSecurity struct {
	Enabled bool `json:"enabled,omitempty"`
	// Forced holds the owner to the policies too.
	Forced bool `json:"forced,omitempty"`
	// Policies are in the order of their names.
	Policies []Policy `json:"policies,omitempty"`
}

// IsZero reports whether the table has never heard of row security.
func (s RowSecurity) IsZero() bool { return !s.Enabled && !s.Forced && len(s.Policies) == 0 }

// AllCommands is the Commands of a policy FOR ALL.
const AllCommands = Select | Insert | Update | Delete

// Policy admits rows. A row must be admitted by one permissive policy, and by every restrictive one.
type Policy struct {
	ID   catalog.ID `json:"id"`
	Name string     `json:"name"`
	// Commands is AllCommands, or one of them.
	Commands    Privileges   `json:"commands"`
	Restrictive bool         `json:"restrictive,omitempty"`
	Roles       []catalog.ID `json:"roles"`
	// Using is for the rows that are there. Check is for new ones, and Using stands in for it.
	Using   Condition `json:"using,omitzero"`
	Check   Condition `json:"check,omitzero"`
	Comment string    `json:"comment,omitempty"`
}

// Condition is stored SQL over a row. Its Text is empty if the policy has none.
type Condition struct {
	Text string `json:"text"`
	// Reads lists the columns that Text calls $1 onwards, and SubqueryReads those that its subqueries read.
	Reads         []catalog.ColumnID `json:"reads,omitempty"`
	SubqueryReads []RelationColumn   `json:"subquery_reads,omitempty"`
	// Uses has the objects that it names.
	Uses []catalog.ID `json:"uses,omitempty"`
}

// RelationColumn is a column of any relation.
type RelationColumn struct {
	Relation catalog.ID       `json:"relation"`
	Column   catalog.ColumnID `json:"column"`
}

// Uses returns the objects that the policy cannot be without, apart from its table.
func (p Policy) Uses() []catalog.ID {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.Using.Uses, p.Check.Uses))))
}

// Reads reports whether the policy reads a column of its own row.
func (p Policy) Reads(column catalog.ColumnID) bool {
	return slices.Contains(p.Using.Reads, column) || slices.Contains(p.Check.Reads, column)
}

// SubqueryReads reports whether one of the policy's subqueries reads a column.
func (p Policy) SubqueryReads(column RelationColumn) bool {
	return slices.Contains(p.Using.SubqueryReads, column) || slices.Contains(p.Check.SubqueryReads, column)
}

// Uses returns what any of the policies does, in order.
func (s RowSecurity) Uses() (ids []catalog.ID) {
	for _, p := range s.Policies {
		ids = append(ids, p.Uses()...)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Named returns the policy that has a name, if there is one.
func (s RowSecurity) Named(name string) (Policy, bool) {
	if at := slices.IndexFunc(s.Policies, func(p Policy) bool { return p.Name == name }); at >= 0 {
		return s.Policies[at], true
	}
	return Policy{}, false
}

// Without leaves out some of the policies.
func (s RowSecurity) Without(unwanted func(Policy) bool) RowSecurity {
	s.Policies = slices.DeleteFunc(slices.Clone(s.Policies), unwanted)
	return s
}

// WithoutRoles takes some roles off the policies, and leaves out those that are then for nobody.
func (s RowSecurity) WithoutRoles(gone func(catalog.ID) bool) RowSecurity {
	s.Policies = slices.Clone(s.Policies)
	for i, p := range s.Policies {
		s.Policies[i].Roles = slices.DeleteFunc(slices.Clone(p.Roles), gone)
	}
	return s.Without(func(p Policy) bool { return len(p.Roles) == 0 })
}

func (s RowSecurity) roles() (roles []catalog.ID) {
	for _, p := range s.Policies {
		roles = append(roles, p.Roles...)
	}
	return roles
}

// IsHeldToPolicies reports whether a table's policies decide which rows the actor may use.
func (a Actor) IsHeldToPolicies(o *Object) bool {
	if !o.RowSecurity.Enabled {
		return false
	}
	self := a.Self()
	return !self.Superuser && !self.BypassRLS && (o.RowSecurity.Forced || !a.Inherits(o.Owner))
}

// Policies returns those of a table that are for the actor and a command.
func (a Actor) Policies(o *Object, command Privileges) []Policy {
	roles := append(a.inherited(), Public)
	return o.RowSecurity.Without(func(p Policy) bool {
		return p.Commands&command == 0 || !slices.ContainsFunc(p.Roles, func(role catalog.ID) bool { return slices.Contains(roles, role) })
	}).Policies
}

// PutPolicy adds a policy to a table, or replaces the one that has its id.
type PutPolicy struct {
	Table  catalog.ID
	Policy Policy
}

func (c PutPolicy) Make(a *Admin) error {
	return a.editRights(c.Table, func(r *Rights) {
		others := r.RowSecurity.Without(func(p Policy) bool { return p.ID == c.Policy.ID }).Policies
		r.RowSecurity.Policies = append(others, c.Policy)
		slices.SortFunc(r.RowSecurity.Policies, func(x, y Policy) int { return strings.Compare(x.Name, y.Name) })
	})
}

// DropPolicy removes one, if it is still there.
type DropPolicy struct{ Table, Policy catalog.ID }

func (c DropPolicy) Make(a *Admin) error {
	return a.editRights(c.Table, func(r *Rights) {
		r.RowSecurity = r.RowSecurity.Without(func(p Policy) bool { return p.ID == c.Policy })
	})
}

// SwitchRowSecurity enables or forces a table's policies, or stops doing so. What is nil stays as it is.
type SwitchRowSecurity struct {
	Table           catalog.ID
	Enabled, Forced *bool
}

func (c SwitchRowSecurity) Make(a *Admin) error {
	return a.editRights(c.Table, func(r *Rights) {
		assign(&r.RowSecurity.Enabled, c.Enabled)
		assign(&r.RowSecurity.Forced, c.Forced)
	})
}

// editRights is for the changes that take ownership alone, which their statements declare. edit may change the policies in place.
func (a *Admin) editRights(id catalog.ID, edit func(*Rights)) error {
	o, err := a.object(id)
	if err != nil {
		return err
	}
	rights := o.Rights
	rights.RowSecurity.Policies = slices.Clone(rights.RowSecurity.Policies)
	edit(&rights)
	return a.secure(o, rights)
}
