package mirror

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/server/follow/source"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// migration takes a mirror from one catalog to the next.
type migration struct {
	*Mirror
	target Target
	now    *source.Catalog
	// was has each object that is kept as the last catalog had it, and gone has the others.
	was  map[*Object]*source.Object
	gone []*Object
	// previous has all of them, by the keys that they had.
	previous map[key]*Object
	// moved is set if anything has been renamed or rewritten.
	moved bool
	// collation is the one to name for a column that has the source database's, if any.
	collation string

	// The jobs of before come first, each in its turn. Those of after may need the rest, and would be in their way.
	before, jobs, after []*job
	// doubtful has the tables that must be copied again. With typesChanged, so must all that hold a user's type.
	doubtful     map[*Object]bool
	typesChanged bool
	// conflict is set if a type is here already, and is another. That cannot just be left out, since tables would get it.
	conflict error
}

// Follow makes Shoal's definitions those of a catalog, and reports whether that has changed any table or what it may hold.
// A table that is no longer published is an error, unless release lets it become an ordinary one. After an error the mirror is of no use.
func (m *Mirror) Follow(target Target, now *source.Catalog, release bool) (changed bool, _ error) {
	g := &migration{Mirror: m, target: target, now: now, was: map[*Object]*source.Object{}, doubtful: map[*Object]bool{}}
	for _, step := range []func() error{func() error { return g.match(release) }, g.chooseCollation, g.move, g.plan} {
		if err := step(); err != nil {
			return false, err
		}
	}
	changed = len(g.before)+len(g.jobs)+len(g.after)+len(g.doubtful) > 0
	if changed {
		g.retryRefused()
	}
	for _, j := range g.before {
		if err := runAll(target, []*job{j}); err != nil {
			return false, err
		}
	}
	for _, table := range m.Tables() {
		holdsUserType := slices.ContainsFunc(table.Columns, func(c source.Column) bool { return c.TypeOID >= firstUserOID })
		if g.was[table] == nil || !g.doubtful[table] && (!g.typesChanged || !holdsUserType) {
			continue
		}
		m.SetCopied(table, 0)
		if err := target.Truncate(table.ID); err != nil {
			return false, err
		}
	}
	if err := runAll(target, g.jobs); err != nil || g.conflict != nil {
		return false, cmp.Or(g.conflict, err)
	}
	m.unconstrained = true
	return changed || g.moved || slices.ContainsFunc(m.ordered, (*Object).lacksConstraint), runAll(target, g.after)
}

const firstUserOID = 16384

// match pairs the mirror's objects with the catalog's, and gives them their new descriptions.
func (g *migration) match(release bool) error {
	old, next := g.objects, map[key]*Object{}
	for k := range old {
		g.touched[k] = true
	}
	g.matchRecreated()
	earlier := g.ordered
	g.previous = old
	g.ordered = nil
	for _, now := range g.now.Objects {
		k := keyOf(&now)
		o := old[k]
		if o == nil {
			o = &Object{}
		} else {
			g.was[o] = new(o.Object)
		}
		o.Object, next[k], g.ordered, g.touched[k] = now, o, append(g.ordered, o), true
		if o.Kind == source.Table && o.Obstacle != "" {
			return errCannotFollow(o, sqlerr.New(sqlerr.FeatureNotSupported, "%s", o.Obstacle))
		}
	}
	g.objects = next
	for _, o := range earlier {
		isPartition, exists := g.now.Others[o.OID]
		switch detached := o.Parent != 0 && !isPartition; {
		case g.was[o] != nil, o.Refusal != "":
		case o.Kind != source.Table || !exists || detached:
			g.gone = append(g.gone, o)
		case !release:
			return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "%s, or a partition of it, is no longer published", o).
				WithHint("If it has lost its replica identity, give it one. To go on without it, run ALTER SUBSCRIPTION ... REFRESH PUBLICATION.")
		}
	}
	return nil
}

// matchRecreated lets a table stand for one that has taken the name of its dropped source, so that it keeps its options, grants and views.
func (g *migration) matchRecreated() {
	plain := func(o *source.Object) bool { return o.HasRows() && o.Parent == 0 }
	dropped := map[string]*Object{}
	for _, o := range g.ordered {
		if _, exists := g.now.Others[o.OID]; plain(&o.Object) && !exists {
			dropped[o.SQL()] = o
		}
	}
	for _, now := range g.now.Objects {
		if o := g.objects[keyOf(&now)]; o != nil && o.Kind == source.Table {
			delete(dropped, o.SQL())
		}
	}
	for _, now := range g.now.Objects {
		o := dropped[now.SQL()]
		if o == nil || !plain(&now) || g.objects[keyOf(&now)] != nil {
			continue
		}
		renumbered := o.Object
		renumbered.OID, renumbered.Columns = now.OID, slices.Clone(o.Columns)
		for i, c := range renumbered.Columns {
			renumbered.Columns[i].Number = -1 - i
			if at := slices.IndexFunc(now.Columns, func(other source.Column) bool { return other.Name == c.Name }); at >= 0 {
				renumbered.Columns[i].Number = now.Columns[at].Number
			}
		}
		if compareColumns(&renumbered, &now).keepOrder {
			delete(g.objects, keyOf(&o.Object))
			o.Object, g.objects[keyOf(&now)], g.doubtful[o] = renumbered, o, true
		}
	}
}

func (g *migration) chooseCollation() error {
	g.collation = g.now.Collation
	if g.collation != "" {
		return nil
	}
	byLanguage, err := g.target.Exec("SELECT 1 WHERE 'a' < 'B'")
	if byLanguage > 0 {
		g.collation = "C.UTF-8"
	}
	return err
}

// move creates schemas, and renames tables, types and views. Each goes by way of a name that is
// free, since two may have exchanged theirs. One that is to be dropped stays there if its name is wanted.
func (g *migration) move() error {
	var first, second []*job
	known, wanted := map[string]bool{}, map[string]bool{}
	for _, was := range g.was {
		known[was.Schema] = true
	}
	for _, o := range g.ordered {
		if !known[o.Schema] && o.Schema != "pg_catalog" {
			first = append(first, required(o, "CREATE SCHEMA IF NOT EXISTS "+text.QuoteIdentifier(o.Schema)))
		}
		known[o.Schema], wanted[o.SQL()] = true, true
	}
	rename := func(o *Object, from source.Object, schema, name string) *job {
		alter := "ALTER " + o.Kind.Noun() + " "
		if o.Kind.IsView() { // which users may drop
			alter += "IF EXISTS "
		}
		j := required(o)
		if from.Schema != schema {
			j.statements = append(j.statements, alter+from.SQL()+" SET SCHEMA "+text.QuoteIdentifier(schema))
		}
		from.Schema = schema
		j.statements = append(j.statements, alter+from.SQL()+" RENAME TO "+text.QuoteIdentifier(name))
		return j
	}
	named := func(o *Object) bool { return !o.Kind.IsRoutine() && o.Kind != source.Extension && o.Refusal == "" }
	spare := func(o *Object) string { return fmt.Sprintf("%s %d", o.Kind, o.OID) }
	for _, o := range g.ordered {
		if was := g.was[o]; was != nil && named(o) && was.SQL() != o.SQL() {
			aside := *was
			aside.Name = spare(o)
			first, second = append(first, rename(o, *was, was.Schema, aside.Name)), append(second, rename(o, aside, o.Schema, o.Name))
		}
	}
	g.moved = len(second) > 0
	for _, o := range g.gone {
		if named(o) && wanted[o.SQL()] {
			first = append(first, rename(o, o.Object, o.Schema, spare(o)))
			o.Name = spare(o)
		}
	}
	return runAll(g.target, append(first, second...))
}

// plan lists the jobs.
func (g *migration) plan() error {
	for _, o := range slices.Backward(g.gone) {
		if o.Kind != source.Table {
			g.planDrop(o)
		}
	}
	for _, o := range g.ordered {
		var err error
		switch was := g.was[o]; {
		case o.Kind == source.Table && was == nil:
			err = g.planNewTable(o)
		case o.Kind == source.Table:
			err = g.planTable(o, was)
		case was == nil, o.Refusal != "" && !reflect.DeepEqual(was, &o.Object):
			g.planNew(o)
		case o.Refusal != "":
		case o.Kind == source.Enum:
			g.planEnum(o, was)
		case o.Kind == source.Composite:
			err = g.planComposite(o, was)
		case o.Kind == source.View || o.Kind.IsRoutine():
			g.planReplacement(o, was)
		}
		if err != nil {
			return err
		}
	}
	g.planDroppedTables()
	return nil
}

func (g *migration) planDrop(o *Object) {
	switch drop := "DROP " + o.Kind.Noun() + " IF EXISTS " + o.SQL(); {
	case o.Kind == source.Extension: // it may have been here first
	case o.Kind.IsView():
		g.jobs = append(g.jobs, required(o, drop))
	default: // what users have made here may still need it
		g.jobs = append(g.jobs, optional(o, drop))
	}
}

// planNew creates what is not a table, or notes why it cannot.
func (g *migration) planNew(o *Object) {
	o.Refusal = o.Obstacle
	if o.Refusal != "" {
		return
	}
	j := creation(o)
	if o.Kind.IsType() {
		j.statements, j.then = nil, func() error { return g.createType(o) }
	}
	if o.Kind.IsView() {
		g.after = append(g.after, j)
		return
	}
	if o.Kind.IsRoutine() { // a table may need it, or it a view
		j.refused = func(error) *job {
			g.after = append(g.after, creation(o))
			return nil
		}
	}
	g.jobs = append(g.jobs, j)
}

func creation(o *Object) *job {
	return &job{object: o, statements: []string{"CREATE " + o.Definition}, refused: func(err error) *job {
		o.Refusal, o.ID = err.Error(), 0
		return nil
	}}
}

// retryRefused is for a catalog that may have brought what they lacked.
func (g *migration) retryRefused() {
	for _, o := range g.ordered {
		if o.Refusal != "" {
			g.planNew(o)
		}
		for i, k := range o.Keys {
			o.Keys[i].Tried = k.Tried && k.Refusal == ""
		}
	}
}

// planReplacement drops a view or a routine that cannot be given its new definition, rather than leave it with the old one.
func (g *migration) planReplacement(o *Object, was *source.Object) {
	if was.Definition == o.Definition {
		return
	}
	replace, old := required(o), o.Object
	if o.Kind.IsRoutine() {
		old.Schema, old.Name = was.Schema, was.Name
	}
	alter := "ALTER " + o.Kind.Noun() + " "
	if moved := old; moved.Schema != o.Schema || moved.Name != o.Name {
		moved.Schema = o.Schema
		replace.statements = append(replace.statements, alter+old.SQL()+" SET SCHEMA "+text.QuoteIdentifier(o.Schema))
		if moved.Name != o.Name {
			replace.statements = append(replace.statements, alter+moved.SQL()+" RENAME TO "+text.QuoteIdentifier(o.Name))
		}
	}
	replace.statements = append(replace.statements, "CREATE OR REPLACE "+o.Definition)
	if o.Obstacle != "" {
		replace.statements, replace.then = nil, func() error { return sqlerr.New(sqlerr.FeatureNotSupported, "%s", o.Obstacle) }
	}
	replace.refused = func(error) *job {
		o.Refusal = o.Obstacle
		if o.Refusal == "" {
			g.after = append(g.after, creation(o))
		}
		return required(o, "DROP "+o.Kind.Noun()+" IF EXISTS "+old.SQL())
	}
	g.jobs = append(g.jobs, replace)
}

func (g *migration) adopt(o *Object) (err error) {
	o.ID, err = g.target.Adopt(catalog.Name{Schema: o.Schema, Name: o.Name})
	return err
}

func joined[T any](items []T, spell func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = spell(item)
	}
	return strings.Join(texts, ", ")
}
