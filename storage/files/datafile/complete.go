package datafile

import (
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/files/tabular"
)

// completer adds to the rows of a file the columns that are constant in it: those from its path, and those that it lacks.
type completer struct {
	inner   plan.Feed
	name    string
	origins []origin
}

// origin says where one column's values come from.
type origin struct {
	catalog.Column
	// place is among the inner feed's columns, or -1.
	place int
	// constant is null unless inPath. A column that is in both places must agree with it.
	constant types.Value
	inPath   bool
}

// newCompleter asks isInside of each column in turn. The inner feed is to have those, in that order.
func newCompleter(env *function.Env, r Request, name string, isInside func(catalog.Column) bool) (*completer, error) {
	c, places := &completer{name: name}, 0
	for _, column := range r.Columns {
		constant, inPath, err := fromPath(env, r.Files, name, column)
		if err != nil {
			return nil, err
		}
		o := origin{Column: column, place: -1, constant: constant, inPath: inPath}
		if column.Name != r.Files.Filename && isInside(column) {
			o.place, places = places, places+1
		}
		c.origins = append(c.origins, o)
	}
	return c, nil
}

// keeping turns a test of the bounds of all columns into one of the inner feed's.
func (c *completer) keeping(keep func(Bounds) bool) func(Bounds) bool {
	return func(inner Bounds) bool {
		return keep == nil || keep(func(column int) (least, greatest types.Value) {
			o := &c.origins[column]
			if o.inPath || o.place < 0 {
				return o.constant, o.constant
			}
			return inner(o.place)
		})
	}
}

func (c *completer) Next() (plan.Morsel, error) {
	morsel, err := c.inner.Next()
	if morsel == nil {
		return nil, err
	}
	return func(emit func(*vector.Batch) error) error {
		out := vector.Batch{Columns: make([]*vector.Vector, len(c.origins))}
		return morsel(func(b *vector.Batch) error {
			for i := range c.origins {
				o := &c.origins[i]
				if o.place >= 0 && !o.inPath {
					out.Columns[i] = b.Columns[o.place]
					continue
				}
				if o.place >= 0 && !o.agrees(b.Columns[o.place]) {
					return tabular.Malformed(`%s: column "%s" has a value that differs from the name of its folder`, c.name, o.Name).WithHint(ignoreFoldersHint)
				}
				if out.Len != b.Len {
					out.Columns[i] = o.repeated(b.Len)
				}
			}
			out.Len = b.Len
			return emit(&out)
		})
	}, nil
}

func (o *origin) agrees(values *vector.Vector) bool {
	for row := range values.Len {
		if v := values.Peek(row); !v.Null && (o.constant.Null || types.Compare(o.Type, v, o.constant) != 0) {
			return false
		}
	}
	return true
}

func (o *origin) repeated(rows int) *vector.Vector {
	values := vector.NewBuilder(o.Type, nil)
	values.AppendRows(vector.FromValues(o.Type, o.constant), make([]int32, rows))
	return values.Vector()
}
