package bind

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/ranges"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/value/types"
)

// rangeConstructor binds a call of the name of a user's range or multirange type. It returns nil for any other.
func (b *Binder) rangeConstructor(name string, n *pg.FuncCall, args []*expr.Expr) (*expr.Expr, error) {
	if b.Catalog == nil || len(function.Scalars.Named(name))+len(function.Aggregates.Named(name)) > 0 {
		return nil, nil
	}
	written, _ := b.SplitName(parse.Words(n.Funcname), n.Location)
	made, isType := b.FindType(written).(*catalog.Type)
	if !isType || made.Class != types.ClassRange && made.Class != types.ClassMultirange {
		return nil, nil
	}
	best := bestCandidates(appendCandidates(nil, ranges.Constructors(made.Type), len(args)), baseTypes(args))
	if len(best) != 1 {
		return nil, nil
	}
	if b.resolution != nil {
		b.resolution.objects[made.ID], n.Funcname = true, makerPath(made.ID, made.Name.Name)
	}
	call, err := b.apply(best[0], args)
	return expr.Call(ranges.Registered(made.Type), made.Type, call.args...), cmp.Or(err, b.CheckUsage(written, made))
}
