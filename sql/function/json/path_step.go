package json

import (
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/jsonpath"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/memory"
)

// sink takes the items of a sequence, each as canonical JSON.
type sink func(item string) error

// unwrapping, in lax mode, gives emit the elements of an array in its place.
func (q *query) unwrapping(emit sink) sink {
	return func(item string) error {
		if q.Strict || jsontext.KindOf(item) != jsontext.Array {
			return emit(item)
		}
		return eachChild(item, emit)
	}
}

func eachChild(container string, emit sink) error {
	i, object := 0, jsontext.KindOf(container) == jsontext.Object
	for child := range jsontext.Elements(container) {
		i++
		if object && i%2 == 1 {
			continue
		}
		if err := emit(child); err != nil {
			return err
		}
	}
	return nil
}

func (q *query) collect(n *jsonpath.Node, unwrap bool) (items []string, err error) {
	var meter memory.Meter
	keep := func(item string) error {
		items = append(items, item)
		return meter.Add(function.ValueSize + len(item)) // as it would take in a list of rows, or in an array
	}
	if unwrap {
		keep = q.unwrapping(keep)
	}
	err = q.each(n, keep)
	return items, err
}

// each emits the items of an expression.
func (q *query) each(n *jsonpath.Node, emit sink) error {
	if err := q.env.Poll(); err != nil {
		return err
	}
	switch n.Op {
	case jsonpath.Literal:
		return emit(n.Text)
	case jsonpath.Document:
		return q.enter(&q.document, q.document.text, emit)
	case jsonpath.Current:
		return emit(q.current)
	case jsonpath.Last:
		return emit(strconv.Itoa(q.last))
	case jsonpath.Variable:
		if at := slices.IndexFunc(q.passed, func(v passedVariable) bool { return v.name == n.Text }); at >= 0 {
			return q.enter(&origin{text: q.passed[at].item, number: int64(at + 1)}, q.passed[at].item, emit)
		}
		if value := member(q.variables.text, n.Text); value != absent {
			return q.enter(&q.variables, value, emit)
		}
		return sqlerr.New(sqlerr.UndefinedObject, `could not find jsonpath variable "%s"`, n.Text)
	case jsonpath.Sign:
		return q.sign(n, emit)
	case jsonpath.Arithmetic:
		return q.arithmetic(n, emit)
	}
	if n.IsPredicate() {
		outcome, err := q.test(n)
		if err != nil {
			return err
		}
		return emit([...]string{no: "false", unknown: "null", yes: "true"}[outcome])
	}
	step := func(item string) error { return q.step(n, item, emit) }
	switch {
	case n.Op == jsonpath.AnyElement, n.Op == jsonpath.Elements, n.Op == jsonpath.Descendants:
	case n.Op == jsonpath.Method && (n.Text == "type" || n.Text == "size"):
	default:
		step = q.unwrapping(step)
	}
	return q.each(n.Args[0], step)
}

// missing is the error of an accessor that does not fit its item.
func (q *query) missing(code sqlerr.Code, format string, args ...any) error {
	if q.lenient {
		return nil
	}
	return sqlerr.New(code, format, args...)
}

func (q *query) step(n *jsonpath.Node, item string, emit sink) error {
	if err := q.env.Poll(); err != nil {
		return err
	}
	switch kind := jsontext.KindOf(item); n.Op {
	case jsonpath.Member:
		if value := member(item, n.Text); value != absent {
			return emit(value)
		}
		return q.missing(sqlerr.JSONMemberNotFound, `JSON object does not contain key "%s"`, n.Text)
	case jsonpath.AnyMember:
		if kind != jsontext.Object {
			return q.missing(sqlerr.JSONObjectNotFound, "jsonpath wildcard member accessor can only be applied to an object")
		}
		return eachChild(item, emit)
	case jsonpath.Descendants:
		return q.descend(n, item, 0, emit)
	case jsonpath.Method:
		return q.method(n, item, emit)
	case jsonpath.Filter:
		outer := q.current
		q.current = item
		outcome, err := q.test(n.Args[1])
		q.current = outer
		if err != nil || outcome != yes {
			return err
		}
		return emit(item)
	}
	switch array := jsontext.KindOf(item) == jsontext.Array; {
	case array && n.Op == jsonpath.AnyElement:
		return eachChild(item, emit)
	case array:
		return q.subscripts(n, elements(item), emit)
	case q.Strict:
		return q.missing(sqlerr.JSONArrayNotFound, "jsonpath array accessor can only be applied to an array")
	case n.Op == jsonpath.AnyElement:
		return emit(item)
	}
	return q.subscripts(n, []string{item}, emit)
}

func (q *query) descend(n *jsonpath.Node, item string, level int, emit sink) error {
	container := jsontext.KindOf(item) >= jsontext.Array
	if level >= n.From || n.From == jsonpath.LastLevel && n.To == n.From && level > 0 && !container {
		outer := q.lenient
		q.lenient = true
		err := emit(item)
		// Where errors are forgiven, PostgreSQL goes on to the children after one at the first level.
		if level == 0 && container && (q.silent || q.predicates > 0) {
			err = fatal(err)
		}
		q.lenient = outer
		if err != nil {
			return err
		}
	}
	if err := q.env.Poll(); err != nil || !container || level >= n.To {
		return err
	}
	return eachChild(item, func(child string) error { return q.descend(n, child, level+1, emit) })
}

func (q *query) subscripts(n *jsonpath.Node, items []string, emit sink) error {
	if err := memory.ClaimHeap(len(items) * int(unsafe.Sizeof(""))); err != nil { // each filter within may list as many
		return err
	}
	outer := q.last
	defer func() { q.last = outer }()
	q.last = len(items) - 1
	for pair := n.Args[1:]; len(pair) > 0; pair = pair[2:] {
		from, err := q.subscript(pair[0])
		to := from
		if err == nil && pair[1] != nil {
			to, err = q.subscript(pair[1])
		}
		if err == nil && (from < 0 || from > to || to >= len(items)) {
			err = q.missing(sqlerr.InvalidJSONSubscript, "jsonpath array subscript is out of bounds")
		}
		for i := max(from, 0); err == nil && i <= min(to, len(items)-1); i++ {
			err = emit(items[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (q *query) subscript(n *jsonpath.Node) (int, error) {
	items, err := q.collect(n, false)
	if err != nil {
		return 0, err
	}
	if len(items) == 1 {
		whole, _, _ := strings.Cut(items[0], ".")
		if index, ok := indexIn(whole); ok {
			return index, nil
		}
	}
	return 0, sqlerr.New(sqlerr.InvalidJSONSubscript, "jsonpath array subscript is not a single integer")
}
