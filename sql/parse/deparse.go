package parse

import (
	"cmp"
	"crypto/rand"
	"strings"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// Deparse returns the text of a statement. It is certain to parse as the same tree.
func Deparse(tree *pg.Node) (string, error) {
	text, err := deparse(tree, tree, "")
	if !sqlerr.Is(err, sqlerr.FeatureNotSupported) {
		return text, err
	}
	// The library leaves out some parentheses, as in (NOT a) IS NULL. A call keeps its own, and its name can then be dropped.
	name := "f" + strings.ToLower(rand.Text())
	return deparse(withOperandsIn(name, tree), tree, name)
}

// grammarVersion is the only one whose trees the library prints.
var grammarVersion = sync.OnceValue(func() int32 {
	var empty pg.ParseResult
	_ = run(parseToProtobuf, "", &empty) // if that fails, so does what needs the version
	return empty.Version
})

// deparse prints a tree less a function's name, and fails unless that reads back as the original.
func deparse(tree, original *pg.Node, dropped string) (text string, err error) {
	encoded, err := proto.Marshal(&pg.ParseResult{Version: grammarVersion(), Stmts: []*pg.RawStmt{{Stmt: tree}}})
	if err == nil {
		text, err = deparseProtobuf(encoded)
	}
	var again []Statement
	if err == nil {
		text = strings.ReplaceAll(text, dropped, "")
		again, err = Split(text)
	}
	switch {
	case sqlerr.Is(err, sqlerr.StatementTooComplex): // the parentheses that it adds count as levels
		return "", sqlerr.Unlocated(err)
	case err != nil || len(again) != 1 || !Equal(again[0].Tree, original):
		return "", sqlerr.Unsupported("storing this syntax")
	}
	return text, nil
}

// withOperandsIn returns a copy in which each operator that is an operand of another is the argument of a call.
func withOperandsIn(function string, tree *pg.Node) *pg.Node {
	tree = proto.CloneOf(tree)
	Walk(tree, func(node, parent *pg.Node) {
		if isOperator(node) && (isOperator(parent) || parent.GetList() != nil || parent.GetAIndirection() != nil) {
			node.Node = pg.MakeFuncCallNode([]*pg.Node{pg.MakeStrNode(function)}, []*pg.Node{{Node: node.Node}}, Nowhere).Node
		}
	})
	return tree
}

func isOperator(node *pg.Node) bool {
	switch n := node.GetNode().(type) {
	case *pg.Node_AExpr, *pg.Node_BoolExpr, *pg.Node_NullTest, *pg.Node_BooleanTest, *pg.Node_CollateClause, *pg.Node_TypeCast, *pg.Node_CaseExpr:
		return true
	case *pg.Node_SubLink:
		return n.SubLink.Testexpr != nil
	case *pg.Node_FuncCall: // such as AT TIME ZONE
		return n.FuncCall.Funcformat == pg.CoercionForm_COERCE_SQL_SYNTAX
	}
	return false
}

// Expression parses one. The tree's locations mean nothing to a client.
func Expression(text string) (*pg.Node, error) {
	parsed, err := Split("SELECT " + text)
	if err != nil {
		return nil, sqlerr.Unlocated(err)
	}
	return parsed[0].Tree.GetSelectStmt().TargetList[0].GetResTarget().Val, nil
}

// DeparseExpression reverses Expression.
func DeparseExpression(e *pg.Node) (string, error) {
	query := Select(pg.MakeResTargetNodeWithVal(e, Nowhere))
	text, err := Deparse(&pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: query}})
	return strings.TrimPrefix(text, "SELECT "), err
}

// Select returns a query of just a select list.
func Select(targets ...*pg.Node) *pg.SelectStmt {
	return &pg.SelectStmt{TargetList: targets, LimitOption: pg.LimitOption_LIMIT_OPTION_DEFAULT, Op: pg.SetOperation_SETOP_NONE}
}

// Walk visits every node of a tree, children first, so that visit may replace the contents of a copy's nodes. The root has no parent.
func Walk(tree *pg.Node, visit func(node, parent *pg.Node)) { walk(tree.ProtoReflect(), nil, visit) }

func walk(message protoreflect.Message, parent *pg.Node, visit func(node, parent *pg.Node)) {
	node, isNode := message.Interface().(*pg.Node)
	holder := cmp.Or(node, parent)
	message.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.Message() == nil:
		case field.IsList():
			for i := range value.List().Len() {
				walk(value.List().Get(i).Message(), holder, visit)
			}
		default:
			walk(value.Message(), holder, visit)
		}
		return true
	})
	if isNode {
		visit(node, parent)
	}
}
