package ddl

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/routine"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/types"
)

func invalidRoutine(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidFunctionDefinition, format, args...)
}

// createRoutine binds CREATE FUNCTION and CREATE PROCEDURE.
func (b *binder) createRoutine(n *pg.CreateFunctionStmt) (*statement.Statement, error) {
	r := &catalog.Routine{RoutineShape: catalog.RoutineShape{Kind: catalog.Function, Volatility: catalog.Volatile, Parallel: "unsafe", Cost: 100}}
	if n.IsProcedure {
		r.Kind = catalog.Procedure
	}
	var err error
	if r.Name, err = b.routineName(n.Funcname); err != nil {
		return nil, err
	}
	r.ReturnsSet = n.ReturnType.GetSetof()
	if r.ReturnsSet {
		r.Rows = 1000
	}
	for _, step := range []func() error{
		func() error { return b.routineOptions(r, n.Options) },
		func() error { return b.routineLanguage(r, n) },
		func() error { return b.parameters(r, n.Parameters) },
		func() error { return b.routineResult(r, n.ReturnType) },
		func() error { return checkSignature(r) },
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	stmt, err := b.putRoutine(r, n.Replace)
	if err != nil {
		return nil, err
	} else if err := b.routineBody(r, n); err != nil {
		return nil, err
	}
	return stmt, nil
}

// routineName says where a new routine goes, if the user may create one there.
func (b *binder) routineName(path []*pg.Node) (catalog.Name, error) {
	name, err := b.SplitName(parse.Words(path), parse.Nowhere)
	if err != nil {
		return name, err
	}
	return b.creationName(rangeVar(name))
}

// putRoutine gives a new routine its id, which with OR REPLACE may be that of its namesake, and returns the statement that stores it.
func (b *binder) putRoutine(r *catalog.Routine, orReplace bool) (*statement.Statement, error) {
	tag, old := "CREATE "+strings.ToUpper(string(r.Kind)), b.twinOf(r)
	if old == nil {
		return statement.New(tag, create(r)), b.giveID(&r.Header)
	} else if !orReplace {
		return nil, sqlerr.New(sqlerr.DuplicateFunction, `function "%s" already exists with same argument types`, r.Name.Name)
	} else if err := b.requireOwner(old); err != nil {
		return nil, err
	}
	r.ID, r.Comment = old.ID, old.Comment
	return statement.New(tag, replace(r)), b.checkRoutineReplacement(old, r)
}

// twinOf returns the routine that has the name and the input types of another, or nil.
func (b *binder) twinOf(r *catalog.Routine) *catalog.Routine {
	for _, other := range b.Catalog.Routines(r.Name) {
		if slices.Equal(other.InputTypes(), r.InputTypes()) {
			return other
		}
	}
	return nil
}

// checkRoutineReplacement refuses what would break the calls that are stored.
func (b *binder) checkRoutineReplacement(old, r *catalog.Routine) error {
	refuse := func(format string, args ...any) error {
		return invalidRoutine(format, args...).WithHint("Use DROP %s first.", strings.ToUpper(string(old.Kind)))
	}
	sameColumn := func(a, b catalog.Parameter) bool { return a.Name == b.Name && a.Type == b.Type }
	switch {
	case old.Kind != r.Kind:
		return sqlerr.New(sqlerr.WrongObjectType, "cannot change routine kind").WithDetail(`"%s" is a %s.`, old.Name.Name, old.Kind)
	case old.Result != r.Result || old.ReturnsSet != r.ReturnsSet || old.Result == types.Record.OID() && !slices.EqualFunc(old.Outputs(), r.Outputs(), sameColumn):
		return refuse("cannot change return type of existing function")
	}
	now := r.Places(catalog.Parameter.IsInput)
	for i, place := range old.Places(catalog.Parameter.IsInput) {
		switch was, is := old.Parameters[place], r.Parameters[now[i]]; {
		case was.Name != "" && was.Name != is.Name:
			return refuse(`cannot change name of input parameter "%s"`, was.Name)
		case was.Default != "" && is.Default == "":
			return refuse("cannot remove parameter defaults from existing function")
		}
	}
	return nil
}

// routineOptions takes the clauses that CREATE and ALTER share, and passes over the others.
func (b *binder) routineOptions(r *catalog.Routine, options []*pg.Node) error {
	seen := map[string]bool{}
	for _, node := range options {
		option := node.GetDefElem()
		name := option.Defname
		switch {
		case r.Kind == catalog.Procedure && !slices.Contains([]string{"as", "language", "security", "set", "transform"}, name):
			return invalidRoutine("invalid attribute in procedure definition").At(option.Location)
		case seen[name] && name != "set":
			return sqlerr.At(option.Location, sqlerr.SyntaxError, "conflicting or redundant options")
		}
		seen[name] = true
		if err := b.routineOption(r, option); err != nil {
			return err
		}
	}
	return nil
}

func (b *binder) routineOption(r *catalog.Routine, option *pg.DefElem) error {
	flag, word := option.Arg.GetBoolean().GetBoolval(), option.Arg.GetString_().GetSval()
	switch name := option.Defname; name {
	case "volatility":
		r.Volatility = catalog.Volatility(word)
	case "strict":
		r.Strict = flag
	case "security":
		r.SecurityDefiner = flag
	case "leakproof":
		r.Leakproof = flag
		if flag {
			return b.requireSuperuser("define a leakproof function")
		}
	case "parallel":
		r.Parallel = word
		if !slices.Contains([]string{"safe", "restricted", "unsafe"}, word) {
			return sqlerr.New(sqlerr.SyntaxError, `parameter "parallel" must be SAFE, RESTRICTED, or UNSAFE`)
		}
	case "cost", "rows":
		return setEstimate(r, name, option.Arg)
	case "set":
		return b.routineSetting(r, option.Arg.GetVariableSetStmt())
	case "support", "transform", "window":
		return sqlerr.Unsupported("a routine's %s", strings.ToUpper(name)).At(option.Location)
	}
	return nil
}

func setEstimate(r *catalog.Routine, name string, number *pg.Node) error {
	value := float64(number.GetInteger().GetIval())
	if written := number.GetFloat(); written != nil {
		value, _ = strconv.ParseFloat(written.Fval, 32) // out of range it is infinite
	}
	switch {
	case value <= 0 || math.IsInf(value, 0):
		return sqlerr.New(sqlerr.InvalidParameterValue, "%s must be positive", strings.ToUpper(name))
	case name == "cost":
		r.Cost = value
	case !r.ReturnsSet:
		return sqlerr.New(sqlerr.InvalidParameterValue, "ROWS is not applicable when function does not return a set")
	default:
		r.Rows = value
	}
	return nil
}

func (b *binder) routineSetting(r *catalog.Routine, n *pg.VariableSetStmt) error {
	if n.Kind == pg.VariableSetKind_VAR_RESET_ALL {
		r.Settings = nil
		return nil
	}
	stmt, err := b.configure("a routine's", 0, 0, n)
	if err != nil {
		return err
	}
	given, setting := stmt.Steps[0].(*statement.Configure), catalog.Default{}
	if setting.Name, setting.Value, err = b.Host.StorableSetting(given.Assignment); err != nil {
		return err
	}
	r.Settings = slices.Clone(r.Settings)
	switch at := slices.IndexFunc(r.Settings, func(s catalog.Default) bool { return s.Name == setting.Name }); {
	case given.Default && at >= 0:
		r.Settings = slices.Delete(r.Settings, at, at+1)
	case at >= 0:
		r.Settings[at] = setting
	case !given.Default:
		r.Settings = append(r.Settings, setting)
	}
	return nil
}

func (b *binder) routineLanguage(r *catalog.Routine, n *pg.CreateFunctionStmt) (err error) {
	var quoted []string
	language := ""
	for _, node := range n.Options {
		switch option := node.GetDefElem(); option.Defname {
		case "language":
			language = option.Arg.GetString_().Sval
		case "as":
			quoted = parse.Words(option.Arg.GetList().Items)
		}
	}
	if language == "" && n.SqlBody == nil {
		return invalidRoutine("no language specified")
	} else if r.Language, err = bind.Language(cmp.Or(language, string(catalog.SQL))); err != nil {
		return err
	}
	switch {
	case quoted == nil && n.SqlBody == nil:
		return invalidRoutine("no function body specified")
	case quoted != nil && n.SqlBody != nil:
		return invalidRoutine("duplicate function body specified")
	case n.SqlBody != nil && r.Language != catalog.SQL:
		return invalidRoutine("inline SQL function body only valid for language SQL")
	case len(quoted) > 1:
		return invalidRoutine(`only one AS item needed for language "%s"`, r.Language)
	case quoted != nil:
		r.Body = quoted[0]
	}
	return nil
}

// withRoutine is a catalog in which a routine that is being defined exists already, so that its body can call it.
type withRoutine struct {
	catalog.Catalog
	routine *catalog.Routine
}

func (c withRoutine) Routines(name catalog.Name) []*catalog.Routine {
	routines := c.Catalog.Routines(name)
	if name != c.routine.Name {
		return routines
	}
	return append(slices.DeleteFunc(routines, func(r *catalog.Routine) bool { return r.ID == c.routine.ID }), c.routine)
}

// routineBody resolves a standard body, and checks any.
func (b *binder) routineBody(r *catalog.Routine, n *pg.CreateFunctionStmt) error {
	if n.SqlBody != nil {
		if err := b.standardBody(r, n.SqlBody); err != nil {
			return err
		}
	} else if !b.Env.Settings.CheckFunctionBodies {
		return nil
	}
	defer func(stored catalog.Catalog) { b.Catalog = stored }(b.Catalog)
	b.Catalog = withRoutine{b.Catalog, r}
	return routine.Check(b.Binder, r)
}

func (b *binder) standardBody(r *catalog.Routine, body *pg.Node) error {
	if slices.ContainsFunc(r.InputTypes(), bind.IsPolymorphic) {
		return invalidRoutine("SQL function with unquoted function body cannot have polymorphic arguments")
	}
	call, err := b.Declared(r)
	if err != nil {
		return err
	}
	statements, terminator := []*pg.Node{body}, ""
	r.Form = catalog.ReturnBody
	if list := body.GetList(); list != nil {
		r.Form, statements, terminator = catalog.AtomicBody, list.Items[0].GetList().GetItems(), ";\n"
	}
	for _, syntax := range statements {
		if returned := syntax.GetReturnStmt(); returned != nil {
			syntax = &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: parse.Select(pg.MakeResTargetNodeWithVal(returned.Returnval, parse.Nowhere))}}
		}
		resolved, err := b.ResolveBodyStatement(call, syntax)
		if err != nil {
			return err
		}
		r.Body += resolved.Text + terminator
		b.routineUses(r, resolved.Uses...)
	}
	return nil
}

// routineUses adds to what a routine cannot be without, leaving out what is built in.
func (b *binder) routineUses(r *catalog.Routine, ids ...catalog.ID) {
	for _, id := range ids {
		if id != r.ID && b.Catalog.ByID(id) != nil && !slices.Contains(r.Uses, id) {
			r.Uses = append(r.Uses, id)
		}
	}
}
