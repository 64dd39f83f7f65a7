package json

import (
	"cmp"
	"strings"

	"github.com/shoaldb/shoal/sql/value/jsonpath"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// truth is ordered so that AND is the least and OR the greatest.
type truth uint8

const (
	no truth = iota
	unknown
	yes
)

func truthOf(b bool) truth { return yes * truth(vector.Bit(b)) }

func (q *query) test(n *jsonpath.Node) (truth, error) {
	q.predicates++
	defer func() { q.predicates-- }()
	switch n.Op {
	case jsonpath.Exists:
		found, err := q.finds(n.Args[0])
		if err != nil {
			return unknown, fatal(err)
		}
		return truthOf(found), nil
	case jsonpath.Compare, jsonpath.LikeRegex:
		return q.testPairs(n)
	}
	left, err := q.test(n.Args[0])
	switch {
	case err != nil, n.Op == jsonpath.And && left == no, n.Op == jsonpath.Or && left == yes:
		return left, err
	case n.Op == jsonpath.Not:
		return yes - left, nil
	case n.Op == jsonpath.IsUnknown:
		return truthOf(left == unknown), nil
	}
	right, err := q.test(n.Args[1])
	if n.Op == jsonpath.And {
		return min(left, right), err
	}
	return max(left, right), err
}

// testPairs holds if any pair of the operands' items does. In strict mode a pair that cannot be compared prevails.
func (q *query) testPairs(n *jsonpath.Node) (truth, error) {
	lefts, err := q.collect(n.Args[0], true)
	rights := []string{absent}
	if err == nil && n.Op == jsonpath.Compare {
		rights, err = q.collect(n.Args[1], n.Text != "starts with")
	}
	if err != nil {
		return unknown, fatal(err)
	}
	result := no
	for _, left := range lefts {
		for _, right := range rights {
			outcome, err := q.testPair(n, left, right)
			err = cmp.Or(err, q.env.Poll())
			if err != nil || outcome == unknown && q.Strict || outcome == yes && !q.Strict {
				return outcome, err
			}
			result = max(result, outcome)
		}
	}
	return result, nil
}

var relations = map[string]vector.Relation{
	"==": vector.Equal, "!=": vector.NotEqual, "<": vector.Less, "<=": vector.LessOrEqual, ">": vector.Greater, ">=": vector.GreaterOrEqual,
}

func (q *query) testPair(n *jsonpath.Node, left, right string) (truth, error) {
	kind, other := jsontext.KindOf(left), jsontext.KindOf(right)
	if relation, compares := relations[n.Text]; isMoment(left) || isMoment(right) {
		switch {
		case !compares || n.Op == jsonpath.LikeRegex:
			return unknown, nil
		case min(kind, other) != jsontext.Null:
			return q.compareMoments(relation, left, right)
		}
		return truthOf(relation == vector.NotEqual), nil
	}
	subject, _ := jsontext.Text(left)
	switch relation, compares := relations[n.Text]; {
	case n.Op == jsonpath.LikeRegex && kind == jsontext.String:
		found, err := n.Matcher.Matches(q.env.Context, subject)
		return truthOf(found), err
	case n.Op == jsonpath.LikeRegex:
	case !compares && kind == jsontext.String && other == kind:
		prefix, _ := jsontext.Text(right)
		return truthOf(strings.HasPrefix(subject, prefix)), nil
	case compares && kind == other && kind < jsontext.Array:
		return truthOf(relation.Holds(types.Compare(jsonb, types.Value{Bytes: left}, types.Value{Bytes: right}))), nil
	case compares && min(kind, other) == jsontext.Null:
		return truthOf(relation == vector.NotEqual), nil
	}
	return unknown, nil
}
