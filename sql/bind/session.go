package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/types"
)

// sessionStatement binds the statements that only a client's session can run. It returns nil and no error for any other.
func (b *Binder) sessionStatement(tree *pg.Node) (*statement.Statement, error) {
	switch n := tree.Node.(type) {
	case *pg.Node_VariableSetStmt:
		return set(n.VariableSetStmt)
	case *pg.Node_VariableShowStmt:
		return show(n.VariableShowStmt.Name), nil
	case *pg.Node_TransactionStmt:
		return transaction(n.TransactionStmt)
	case *pg.Node_PrepareStmt:
		return b.prepare(n.PrepareStmt)
	case *pg.Node_ExecuteStmt:
		return b.execute(n.ExecuteStmt)
	case *pg.Node_DeallocateStmt:
		return statement.New(orAll("DEALLOCATE", n.DeallocateStmt.Name), &statement.Deallocate{Name: n.DeallocateStmt.Name}), nil
	case *pg.Node_DeclareCursorStmt:
		return b.declareCursor(n.DeclareCursorStmt)
	case *pg.Node_FetchStmt:
		return b.fetch(n.FetchStmt)
	case *pg.Node_ClosePortalStmt:
		return statement.New(orAll("CLOSE CURSOR", n.ClosePortalStmt.Portalname), &statement.CloseCursor{Name: n.ClosePortalStmt.Portalname}), nil
	case *pg.Node_ConstraintsSetStmt:
		return b.setConstraints(n.ConstraintsSetStmt)
	case *pg.Node_DiscardStmt:
		return discard(n.DiscardStmt.Target), nil
	case *pg.Node_UnlistenStmt: // nothing can have listened
		return statement.New("UNLISTEN"), nil
	}
	return nil, nil
}

// orAll returns the tag of a command that without a name is for everything.
func orAll(tag, name string) string {
	if name == "" {
		return tag + " ALL"
	}
	return tag
}

func show(name string) *statement.Statement {
	labels := []string{name}
	if name == "all" {
		name, labels = "", []string{"name", "setting", "description"}
	} else if setting := settings.Lookup(name); setting != nil {
		labels[0] = setting.Name
	}
	stmt := statement.New("SHOW", &statement.Show{Name: name})
	for _, label := range labels {
		stmt.Columns = append(stmt.Columns, statement.Column{Name: label, Type: types.Text})
	}
	return stmt
}

func discard(what pg.DiscardMode) *statement.Statement {
	all := what == pg.DiscardMode_DISCARD_ALL
	stmt := statement.New(strings.ReplaceAll(what.String(), "_", " "), &statement.Discard{
		All: all, Sequences: all || what == pg.DiscardMode_DISCARD_SEQUENCES, Temporary: all || what == pg.DiscardMode_DISCARD_TEMP,
	})
	stmt.Standalone = all
	return stmt
}

func set(n *pg.VariableSetStmt) (*statement.Statement, error) {
	action := &statement.Set{Local: n.IsLocal}
	stmt := statement.New("SET", action)
	switch n.Kind {
	case pg.VariableSetKind_VAR_RESET_ALL:
		return statement.New("RESET", &statement.ResetAll{}), nil
	case pg.VariableSetKind_VAR_SET_CURRENT:
		return nil, sqlerr.Unsupported("SET FROM CURRENT")
	case pg.VariableSetKind_VAR_RESET:
		stmt.Tag = "RESET"
		fallthrough
	case pg.VariableSetKind_VAR_SET_DEFAULT:
		action.Assignments = []statement.Assignment{{Name: n.Name, Default: true}}
	case pg.VariableSetKind_VAR_SET_VALUE:
		value, err := SettingValue(n.Name, n.Args)
		action.Assignments = []statement.Assignment{{Name: n.Name, Value: value}}
		return stmt, err
	case pg.VariableSetKind_VAR_SET_MULTI:
		switch n.Name {
		case "TRANSACTION":
			action.Assignments, action.Local = transactionModes("", n.Args), true
		case "TRANSACTION SNAPSHOT":
			stmt.Steps[0] = &statement.ImportSnapshot{Name: n.Args[0].GetAConst().GetSval().GetSval()}
		case "SESSION CHARACTERISTICS":
			action.Assignments = transactionModes("default_", n.Args)
		default:
			return nil, sqlerr.Unsupported("SET %s", n.Name)
		}
	}
	return stmt, nil
}

// SettingValue writes the arguments of SET as one string.
func SettingValue(name string, args []*pg.Node) (string, error) {
	parts := make([]string, len(args))
	for i, arg := range args {
		parts[i], _ = parse.ConstantText(arg.GetAConst())
		if zone := arg.GetTypeCast(); zone != nil { // SET TIME ZONE INTERVAL '...'
			parts[i] = "INTERVAL '" + zone.Arg.GetAConst().GetSval().GetSval() + "'"
		}
	}
	return settings.Join(name, parts)
}

func transactionModes(prefix string, options []*pg.Node) (modes []statement.Assignment) {
	for _, node := range options {
		option := node.GetDefElem()
		value, _ := parse.ConstantText(option.Arg.GetAConst())
		if flag := option.Arg.GetAConst().GetIval(); flag != nil {
			value = [...]string{"off", "on"}[flag.Ival]
		}
		modes = append(modes, statement.Assignment{Name: prefix + option.Defname, Value: value})
	}
	return modes
}

func transaction(n *pg.TransactionStmt) (*statement.Statement, error) {
	switch n.Kind {
	case pg.TransactionStmtKind_TRANS_STMT_BEGIN:
		return statement.New("BEGIN", &statement.Begin{Modes: transactionModes("", n.Options)}), nil
	case pg.TransactionStmtKind_TRANS_STMT_START:
		return statement.New("START TRANSACTION", &statement.Begin{Modes: transactionModes("", n.Options)}), nil
	case pg.TransactionStmtKind_TRANS_STMT_COMMIT:
		return statement.New("COMMIT", &statement.End{Commit: true, Chain: n.Chain}), nil
	case pg.TransactionStmtKind_TRANS_STMT_ROLLBACK:
		return statement.New("ROLLBACK", &statement.End{Chain: n.Chain}), nil
	case pg.TransactionStmtKind_TRANS_STMT_SAVEPOINT:
		return statement.New("SAVEPOINT", &statement.Savepoint{Name: n.SavepointName}), nil
	case pg.TransactionStmtKind_TRANS_STMT_RELEASE:
		return statement.New("RELEASE", &statement.Release{Name: n.SavepointName}), nil
	case pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO:
		return statement.New("ROLLBACK", &statement.RollbackTo{Name: n.SavepointName}), nil
	}
	return nil, sqlerr.Unsupported("two-phase commit")
}

func (b *Binder) prepare(n *pg.PrepareStmt) (*statement.Statement, error) {
	declared, err := parse.Map(n.Argtypes, func(node *pg.Node) (types.Type, error) {
		t, err := b.TypeName(node.GetTypeName())
		return t.Base(), err
	})
	prepare := &statement.Prepare{Name: n.Name, Statement: b.stmt, ParamTypes: declared}
	prepare.Statement.Tree = n.Query
	return statement.New("PREPARE", prepare), err
}

func (b *Binder) execute(n *pg.ExecuteStmt) (*statement.Statement, error) {
	params, columns, err := b.Host.Prepared(n.Name)
	if err != nil {
		return nil, err
	} else if len(n.Params) != len(params) {
		return nil, sqlerr.New(sqlerr.SyntaxError, `wrong number of parameters for prepared statement "%s"`, n.Name).
			WithDetail("Expected %d parameters but got %d.", len(params), len(n.Params))
	}
	s := b.newScope(nil)
	s.clause = inExecute
	args, err := s.exprs(n.Params)
	if err != nil {
		return nil, err
	} else if len(s.schedule(args)) > 0 {
		return nil, sqlerr.Unsupported("a parameter that tests a volatile value repeatedly")
	}
	params = slices.Clone(params)
	for i, arg := range args {
		if params[i], err = CurrentType(b.Catalog, params[i].OID()); err != nil {
			return nil, err
		}
		if !coercible(arg.Type, params[i], cast.Assignment) {
			return nil, sqlerr.At(b.locate(arg), sqlerr.DatatypeMismatch,
				"parameter $%d of type %s cannot be coerced to the expected type %s", i+1, arg.Type.Base(), params[i])
		}
		if args[i], err = b.convert(arg, params[i]); err != nil {
			return nil, err
		}
	}
	stmt := statement.New("EXECUTE", &statement.Execute{Name: n.Name, Args: args})
	stmt.Columns = columns
	return stmt, nil
}

func (b *Binder) declareCursor(n *pg.DeclareCursorStmt) (*statement.Statement, error) {
	const binary, scroll, noScroll, insensitive, asensitive, hold = 0x1, 0x2, 0x4, 0x8, 0x10, 0x20
	has := func(options int32) bool { return n.Options&options == options }
	if has(scroll|noScroll) || has(insensitive|asensitive) {
		return nil, sqlerr.New(sqlerr.InvalidCursorDefinition, "cannot specify both an option of a cursor and its opposite")
	}
	stmt, err := b.rowsOf(n.Query.GetSelectStmt())
	if err != nil {
		return nil, err
	}
	stmt.Cursor = &statement.Cursor{Name: n.Portalname, Columns: stmt.Columns, Binary: has(binary), Hold: has(hold), Scroll: has(scroll)}
	stmt.Tag, stmt.Count, stmt.Columns = "DECLARE CURSOR", statement.NoCount, nil
	return stmt, nil
}

func (b *Binder) fetch(n *pg.FetchStmt) (*statement.Statement, error) {
	fetch := &statement.Fetch{Name: n.Portalname, Count: n.HowMany, Move: n.Ismove}
	switch n.Direction {
	case pg.FetchDirection_FETCH_BACKWARD:
		fetch.Count = -n.HowMany
	case pg.FetchDirection_FETCH_RELATIVE:
		fetch.Motion = statement.Relative
	case pg.FetchDirection_FETCH_ABSOLUTE:
		fetch.Motion = statement.Absolute
	}
	stmt := statement.New("MOVE", fetch)
	stmt.Count = statement.RowsReturned
	if !n.Ismove {
		stmt.Tag, stmt.Columns = "FETCH", b.Host.Cursor(n.Portalname)
	}
	return stmt, nil
}
