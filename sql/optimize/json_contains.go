package optimize

import (
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// maxContainedBytes keeps a large operand of @> from becoming many columns.
const maxContainedBytes = 512

// splitContainments makes a condition for each member of an object that a stored document must contain:
//
//	doc @> '{"kind": "view", "user": {"id": 7}}'
//
// compares the path kind with a string and user.id with a number, so their dictionaries and bounds apply.
// Those are null where a path is missing and @> is false, which is all one to a filter.
func (p *pathPusher) splitContainments(condition *expr.Expr, scope []plan.Node) *expr.Expr {
	terms := condition.Conjuncts()
	for i, term := range terms {
		if term.Op != expr.OpCall || term.Func.Form != function.Contains || !isConstant(term.Args[1]) {
			continue
		}
		document, object := p.pushAll(term.Args[0], scope), term.Args[1].Value.Bytes
		if hasMembers(object) && len(object) <= maxContainedBytes && p.push(callOnJSON("jsonb_typeof", document), scope).Op == expr.OpColumn {
			terms[i] = expr.And(memberConditions(term, document, object)...)
		}
	}
	return expr.And(terms...)
}

func hasMembers(value string) bool { return jsontext.KindOf(value) == jsontext.Object && value != "{}" }

func memberConditions(contains, document *expr.Expr, object string) (terms []*expr.Expr) {
	for quoted, value := range jsontext.Members(object) {
		key, _ := jsontext.Unquote(quoted) // canonical JSON has no bad escape
		member := expr.Call(function.Scalars.Must("->", types.JSONB, types.Text), types.JSONB, document, expr.Const(types.Text, types.Value{Bytes: key}))
		text, _ := jsontext.Text(value)
		switch number, err := codec.ParseDecimal(value); {
		case hasMembers(value):
			terms = append(terms, memberConditions(contains, member, value)...)
		case jsontext.KindOf(value) == jsontext.String:
			terms = append(terms, expr.Compare(vector.Equal, callOnJSON("jsonb_string", member), expr.Const(types.Text, types.Value{Bytes: text})))
		case err == nil:
			terms = append(terms, expr.Compare(vector.Equal, callOnJSON("jsonb_number", member), expr.Const(types.Numeric, number.Value())))
		default:
			terms = append(terms, contains.WithArgs(document, expr.Const(types.JSONB, types.Value{Bytes: "{" + quoted + ": " + value + "}"})))
		}
	}
	return terms
}
