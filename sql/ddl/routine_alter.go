package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/types"
)

// routineStatement binds those that are about a routine, other than GRANT. It returns nil and no error for any other.
func (b *binder) routineStatement(tree *pg.Node) (*statement.Statement, error) {
	switch n := tree.Node.(type) {
	case *pg.Node_CreateFunctionStmt:
		return b.createRoutine(n.CreateFunctionStmt)
	case *pg.Node_AlterFunctionStmt:
		return b.alterRoutine(n.AlterFunctionStmt.Objtype, n.AlterFunctionStmt.Func, func(r *catalog.Routine) error {
			if r.Kind == catalog.Aggregate {
				return errAggregate(r)
			}
			return b.routineOptions(r, n.AlterFunctionStmt.Actions)
		})
	}
	switch rename, move, comment, drop := tree.GetRenameStmt(), tree.GetAlterObjectSchemaStmt(), tree.GetCommentStmt(), tree.GetDropStmt(); {
	case tree.GetDefineStmt().GetKind() == pg.ObjectType_OBJECT_AGGREGATE:
		return b.createAggregate(tree.GetDefineStmt())
	case namesRoutine(rename.GetRenameType()):
		return b.alterRoutine(rename.RenameType, rename.Object.GetObjectWithArgs(), func(r *catalog.Routine) error {
			return b.moveRoutine(r, catalog.Name{Schema: r.Name.Schema, Name: rename.Newname})
		})
	case namesRoutine(move.GetObjectType()):
		return b.alterRoutine(move.ObjectType, move.Object.GetObjectWithArgs(), func(r *catalog.Routine) error {
			if move.Newschema == r.Name.Schema {
				return nil
			}
			return b.moveRoutine(r, catalog.Name{Schema: move.Newschema, Name: r.Name.Name})
		})
	case namesRoutine(comment.GetObjtype()):
		r, err := b.ownedRoutine(comment.Objtype, comment.Object.GetObjectWithArgs())
		if err != nil {
			return nil, err
		}
		return statement.New("COMMENT", &statement.Comment{Object: r.ID, Text: comment.Comment}), nil
	case namesRoutine(drop.GetRemoveType()):
		return b.dropRoutines(drop)
	case namesRoutine(tree.GetAlterOwnerStmt().GetObjectType()):
		n := tree.GetAlterOwnerStmt()
		r, err := b.findRoutine(n.ObjectType, n.Object.GetObjectWithArgs())
		if err != nil {
			return nil, err
		}
		return b.setOwner(statement.New("ALTER "+objectKind(n.ObjectType)), r.ID, n.Newowner)
	}
	return nil, nil
}

func namesRoutine(kind pg.ObjectType) bool {
	return kind == pg.ObjectType_OBJECT_FUNCTION || kind == pg.ObjectType_OBJECT_PROCEDURE || kind == pg.ObjectType_OBJECT_ROUTINE || kind == pg.ObjectType_OBJECT_AGGREGATE
}

// isOfKind reports whether a word of SQL covers a routine. FUNCTION covers aggregates too.
func isOfKind(r *catalog.Routine, kind pg.ObjectType) bool {
	switch kind {
	case pg.ObjectType_OBJECT_FUNCTION:
		return r.Kind != catalog.Procedure
	case pg.ObjectType_OBJECT_PROCEDURE:
		return r.Kind == catalog.Procedure
	case pg.ObjectType_OBJECT_AGGREGATE:
		return r.Kind == catalog.Aggregate
	}
	return true
}

func errAggregate(r *catalog.Routine) error {
	return sqlerr.New(sqlerr.WrongObjectType, `"%s" is an aggregate function`, r.Name.Name)
}

// findRoutine finds the one that a name means, with or without its types.
func (b *binder) findRoutine(kind pg.ObjectType, n *pg.ObjectWithArgs) (*catalog.Routine, error) {
	name, err := b.SplitName(parse.Words(n.Objname), parse.Nowhere)
	if err != nil {
		return nil, err
	}
	inputs, err := parse.Map(n.Objargs, func(node *pg.Node) (uint32, error) { return b.signatureType(node.GetTypeName()) })
	if err != nil {
		return nil, err
	} else if name.Schema != "" && name.Schema != catalog.TempSchema && !b.Catalog.HasSchema(name.Schema) {
		return nil, bind.UndefinedSchema(name.Schema)
	}
	namesakes, err := b.FindRoutines(n.Objname, parse.Nowhere)
	if err != nil {
		return nil, err
	}
	// Where no mode is written, a procedure may be named by the types of all its parameters.
	unmarked := kind != pg.ObjectType_OBJECT_FUNCTION && !slices.ContainsFunc(n.Objfuncargs, func(node *pg.Node) bool {
		return node.GetFunctionParameter().Mode != pg.FunctionParameterMode_FUNC_PARAM_DEFAULT
	})
	var found []*catalog.Routine
	for _, r := range namesakes {
		matches := n.ArgsUnspecified && isOfKind(r, kind) || !n.ArgsUnspecified && slices.Equal(r.InputTypes(), inputs) ||
			!n.ArgsUnspecified && unmarked && r.Kind == catalog.Procedure &&
				slices.EqualFunc(r.Parameters, inputs, func(p catalog.Parameter, oid uint32) bool { return p.Type == oid })
		if matches && !slices.ContainsFunc(found, func(earlier *catalog.Routine) bool { return slices.Equal(earlier.InputTypes(), r.InputTypes()) }) {
			found = append(found, r)
		}
	}
	noun, written := strings.ToLower(objectKind(kind)), strings.Join(parse.Words(n.Objname), ".")
	switch {
	case len(found) > 1:
		return nil, sqlerr.New(sqlerr.AmbiguousFunction, `%s name "%s" is not unique`, noun, written).
			WithHint("Specify the argument list to select the %s unambiguously.", noun)
	case len(found) == 0 && (name.Schema == "" || name.Schema == "pg_catalog") && isBuiltinFunction(name.Name, inputs, n.ArgsUnspecified):
		return nil, sqlerr.Unsupported("changing the built-in function %s", name.Name)
	case len(found) == 0:
		return nil, sqlerr.New(sqlerr.UndefinedFunction, "%s %s does not exist", noun, b.signatureText(written, inputs, n.ArgsUnspecified))
	case !isOfKind(found[0], kind):
		return nil, sqlerr.New(sqlerr.WrongObjectType, "%s is not a %s", b.signatureText(written, inputs, false), noun)
	}
	return found[0], nil
}

func isBuiltinFunction(name string, inputs []uint32, anyInputs bool) bool {
	takes := func(s function.Signature) bool {
		return anyInputs || slices.EqualFunc(s.Args, inputs, func(t types.Type, oid uint32) bool { return t.OID() == oid })
	}
	return slices.ContainsFunc(function.Scalars.Named(name), func(f *function.Scalar) bool { return takes(f.Signature) }) ||
		slices.ContainsFunc(function.Aggregates.Named(name), func(f *function.Aggregate) bool { return takes(f.Signature) }) ||
		slices.ContainsFunc(function.Sets.Named(name), func(f *function.Set) bool { return takes(f.Signature) })
}

func (b *binder) signatureText(name string, inputs []uint32, bare bool) string {
	if bare {
		return name
	}
	names := make([]string, len(inputs))
	for i, oid := range inputs {
		t, _ := bind.RoutineType(b.Catalog, oid) // it is only for a message
		names[i] = t.String()
	}
	return name + "(" + strings.Join(names, ", ") + ")"
}

func (b *binder) ownedRoutine(kind pg.ObjectType, n *pg.ObjectWithArgs) (*catalog.Routine, error) {
	r, err := b.findRoutine(kind, n)
	if err != nil {
		return nil, err
	}
	return r, b.requireOwner(r)
}

func (b *binder) alterRoutine(kind pg.ObjectType, n *pg.ObjectWithArgs, change func(*catalog.Routine) error) (*statement.Statement, error) {
	old, err := b.ownedRoutine(kind, n)
	if err != nil {
		return nil, err
	}
	changed := new(*old)
	return statement.New("ALTER "+objectKind(kind), replace(changed)), change(changed)
}

func (b *binder) moveRoutine(r *catalog.Routine, to catalog.Name) error {
	r.Name = to
	if err := b.requireToCreateIn(to.Schema); err != nil {
		return err
	} else if b.twinOf(r) != nil {
		return sqlerr.New(sqlerr.DuplicateFunction, `function %s already exists in schema "%s"`, b.signatureText(to.Name, r.InputTypes(), false), to.Schema)
	}
	return nil
}

func (b *binder) dropRoutines(n *pg.DropStmt) (*statement.Statement, error) {
	stmt, drop := statement.New("DROP "+objectKind(n.RemoveType)), &statement.Drop{Cascade: n.Behavior == pg.DropBehavior_DROP_CASCADE}
	for _, object := range n.Objects {
		r, err := b.findRoutine(n.RemoveType, object.GetObjectWithArgs())
		switch {
		case n.MissingOk && (sqlerr.Is(err, sqlerr.UndefinedFunction) || sqlerr.Is(err, sqlerr.UndefinedObject) || sqlerr.Is(err, sqlerr.InvalidSchemaName)):
			b.Notify(bind.Notice, sqlerr.SuccessfulCompletion, "%s, skipping", err)
			continue
		case err != nil:
			return nil, err
		case r.Kind == catalog.Aggregate && n.RemoveType == pg.ObjectType_OBJECT_FUNCTION:
			return nil, errAggregate(r)
		}
		if err := b.requireToDrop(r); err != nil {
			return nil, err
		}
		drop.IDs, stmt.Steps = append(drop.IDs, r.ID), []statement.Step{drop}
	}
	return stmt, nil
}

// grantedRoutines returns the routines that GRANT names, or those of a schema.
func (b *binder) grantedRoutines(n *pg.GrantStmt, node *pg.Node) ([]*access.Object, error) {
	if n.Targtype != pg.GrantTargetType_ACL_TARGET_ALL_IN_SCHEMA {
		r, err := b.findRoutine(n.Objtype, node.GetObjectWithArgs())
		if err != nil {
			return nil, err
		}
		return []*access.Object{access.OfRoutine(b.Actor.Catalog, r)}, nil
	}
	schema, err := b.object(access.Schema, node)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(b.Actor.Children(schema.ID), func(o *access.Object) bool {
		r, is := o.Relation.(*catalog.Routine)
		return !is || !isOfKind(r, n.Objtype)
	}), b.require(b.privilege(access.Usage, schema))
}
