package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

func set(n *pg.VariableSetStmt) (Statement, error) {
	stmt := &Set{Tag: "SET", Local: n.IsLocal}
	switch n.Kind {
	case pg.VariableSetKind_VAR_RESET_ALL:
		return &ResetAll{}, nil
	case pg.VariableSetKind_VAR_SET_CURRENT:
		return nil, sqlerr.Unsupported("SET FROM CURRENT")
	case pg.VariableSetKind_VAR_RESET:
		stmt.Tag = "RESET"
		fallthrough
	case pg.VariableSetKind_VAR_SET_DEFAULT:
		stmt.Assignments = []Assignment{{Name: n.Name, Default: true}}
	case pg.VariableSetKind_VAR_SET_VALUE:
		value, err := settingValue(n.Name, n.Args)
		stmt.Assignments = []Assignment{{Name: n.Name, Value: value}}
		return stmt, err
	case pg.VariableSetKind_VAR_SET_MULTI:
		switch n.Name {
		case "TRANSACTION":
			stmt.Assignments, stmt.Local = transactionModes("", n.Args), true
		case "SESSION CHARACTERISTICS":
			stmt.Assignments = transactionModes("default_", n.Args)
		default:
			return nil, sqlerr.Unsupported("SET %s", n.Name)
		}
	}
	return stmt, nil
}

// settingValue writes the arguments of SET as one string.
func settingValue(name string, args []*pg.Node) (string, error) {
	parts := make([]string, len(args))
	for i, arg := range args {
		parts[i], _ = constantText(arg.GetAConst())
		if zone := arg.GetTypeCast(); zone != nil { // SET TIME ZONE INTERVAL '...'
			parts[i] = "INTERVAL '" + zone.Arg.GetAConst().GetSval().GetSval() + "'"
		}
	}
	return settings.Join(name, parts)
}

func transactionModes(prefix string, options []*pg.Node) (modes []Assignment) {
	for _, node := range options {
		option := node.GetDefElem()
		value, _ := constantText(option.Arg.GetAConst())
		if flag := option.Arg.GetAConst().GetIval(); flag != nil {
			value = [...]string{"off", "on"}[flag.Ival]
		}
		modes = append(modes, Assignment{Name: prefix + option.Defname, Value: value})
	}
	return modes
}

func transaction(n *pg.TransactionStmt) (Statement, error) {
	switch n.Kind {
	case pg.TransactionStmtKind_TRANS_STMT_BEGIN:
		return &Begin{Tag: "BEGIN", Modes: transactionModes("", n.Options)}, nil
	case pg.TransactionStmtKind_TRANS_STMT_START:
		return &Begin{Tag: "START TRANSACTION", Modes: transactionModes("", n.Options)}, nil
	case pg.TransactionStmtKind_TRANS_STMT_COMMIT:
		return &Commit{Chain: n.Chain}, nil
	case pg.TransactionStmtKind_TRANS_STMT_ROLLBACK:
		return &Rollback{Chain: n.Chain}, nil
	case pg.TransactionStmtKind_TRANS_STMT_SAVEPOINT:
		return &Savepoint{Name: n.SavepointName}, nil
	case pg.TransactionStmtKind_TRANS_STMT_RELEASE:
		return &Release{Name: n.SavepointName}, nil
	case pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO:
		return &RollbackTo{Name: n.SavepointName}, nil
	}
	return nil, sqlerr.Unsupported("two-phase commit")
}

func (b *binder) prepare(n *pg.PrepareStmt) (Statement, error) {
	ctx := b.Context
	var err error
	ctx.ParamTypes, err = mapAll(n.Argtypes, func(node *pg.Node) (types.Type, error) {
		t, err := b.typeName(node.GetTypeName())
		return t.Base(), err
	})
	if err != nil {
		return nil, err
	}
	prepare := &Prepare{Name: n.Name, Statement: b.stmt}
	prepare.Statement.Tree = n.Query
	_, prepare.ParamTypes, err = Describe(prepare.Statement, ctx)
	return prepare, err
}

func (b *binder) execute(n *pg.ExecuteStmt) (Statement, error) {
	var params []types.Type
	var exists bool
	if b.Prepared != nil {
		params, exists = b.Prepared(n.Name)
	}
	if !exists {
		return nil, sqlerr.New(sqlerr.InvalidSQLStatementName, `prepared statement "%s" does not exist`, n.Name)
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
			return nil, errorAt(b.locate(arg), sqlerr.DatatypeMismatch,
				"parameter $%d of type %s cannot be coerced to the expected type %s", i+1, arg.Type.Base(), params[i])
		}
		if args[i], err = b.convert(arg, params[i]); err != nil {
			return nil, err
		}
	}
	return &Execute{Name: n.Name, Args: args}, nil
}

func (b *binder) declareCursor(n *pg.DeclareCursorStmt) (Statement, error) {
	const binary, scroll, hold = 0x1, 0x2, 0x20
	if n.Options&scroll != 0 {
		return nil, sqlerr.Unsupported("a SCROLL cursor")
	}
	query, err := b.plan(n.Query.GetSelectStmt())
	return &DeclareCursor{Name: n.Portalname, Query: query, Binary: n.Options&binary != 0, Hold: n.Options&hold != 0}, err
}

func fetch(n *pg.FetchStmt) (Statement, error) {
	if n.Direction != pg.FetchDirection_FETCH_FORWARD || n.HowMany <= 0 {
		return nil, sqlerr.Unsupported("moving a cursor other than forward")
	}
	return &Fetch{Name: n.Portalname, Count: n.HowMany, Move: n.Ismove}, nil
}
