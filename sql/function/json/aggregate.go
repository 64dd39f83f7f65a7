package json

import (
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/aggregate"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	for prefix, t := range flavors {
		for suffix, strict := range map[string]bool{"": false, "_strict": true} {
			aggregate.DeclareCollector(prefix+"_agg"+suffix, t, gathering{result: t, strict: strict}.array, types.AnyElement)
			aggregate.DeclareCollector(prefix+"_object_agg"+suffix, t, gathering{result: t, strict: strict}.object, types.Any, types.Any)
			aggregate.DeclareCollector(prefix+"_object_agg_unique"+suffix, t, gathering{t, strict, true}.object, types.Any, types.Any)
		}
	}
}

// gathering collects items, each after a separator.
type gathering struct {
	result types.Type
	strict bool // leave out nulls
	unique bool // refuse a repeated key
}

func (g gathering) array(env *function.Env, args []types.Type) aggregate.Collector {
	printer, onOwnLine := codec.NewJSONPrinter(env, args[0]), args[0].Array || args[0].Is(types.KindRecord)
	return aggregate.Collector{
		Row: func(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
			null := args[0].IsNull(row)
			if g.strict && null {
				return dst, nil
			}
			dst = append(dst, ", "...)
			if onOwnLine && !null {
				dst = append(dst, "\n "...)
			}
			return printer.Append(dst, args[0], row), nil
		},
		Finish: func(dst []byte, items string) ([]byte, error) {
			if err := g.claim(items); err != nil {
				return dst, err
			}
			return appendAs(env.Context, dst, "["+strings.TrimPrefix(strings.TrimPrefix(items, ", "), "\n ")+"]", g.result)
		},
	}
}

// omitted encloses a member that is left out, but whose key must be unique all the same. JSON cannot contain it.
const omitted = "\x00"

func (g gathering) object(env *function.Env, args []types.Type) aggregate.Collector {
	keys, values := codec.NewJSONPrinter(env, args[0]), codec.NewJSONPrinter(env, args[1])
	isJSON := args[1] == types.JSON || args[1] == types.JSONB
	return aggregate.Collector{
		Row: func(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
			// An object of jsonb leaves out JSON's null as well.
			leftOut := g.strict && (args[1].IsNull(row) || g.result == types.JSONB && isJSON && strings.TrimSpace(args[1].String(row)) == "null")
			if leftOut && !g.unique && !args[0].IsNull(row) {
				return dst, nil
			}
			key, err := asKey(string(keys.Append(nil, args[0], row)), args[0].Type, args[0].IsNull(row), g.result)
			if leftOut {
				return append(dst, omitted+", "+key+" : null"+omitted...), err
			}
			return values.Append(append(append(append(dst, ", "...), key...), " : "...), args[1], row), err
		},
		Finish: func(dst []byte, members string) ([]byte, error) {
			if err := g.claim(members); err != nil {
				return dst, err
			}
			if g.unique {
				if err := checkUnique(braced(strings.ReplaceAll(members, omitted, ""))); err != nil {
					return dst, err
				}
				members = withoutOmitted(members)
			}
			return appendAs(env.Context, dst, braced(members), g.result)
		},
	}
}

// claim is asked before what has been gathered is finished.
func (g gathering) claim(items string) error {
	if g.result == types.JSON && !g.unique {
		return memory.ClaimHeap(len(items))
	}
	return memory.ClaimHeap(function.DecodedSize(g.result, items))
}

func braced(members string) string { return "{ " + strings.TrimPrefix(members, ", ") + " }" }

func withoutOmitted(members string) string {
	var kept strings.Builder
	for i, part := range strings.Split(members, omitted) {
		if i%2 == 0 {
			kept.WriteString(part)
		}
	}
	return kept.String()
}

func checkUnique(object string) error {
	seen := map[string]bool{}
	for quoted := range jsontext.Members(object) {
		key, err := jsontext.Unquote(quoted)
		if err != nil {
			return err
		} else if seen[key] {
			return errRepeatedKey(quoted)
		}
		seen[key] = true
	}
	return nil
}

func errRepeatedKey(quoted string) error {
	return sqlerr.New(sqlerr.DuplicateJSONKey, "duplicate JSON object key value: %s", quoted)
}
