package jsonfile

import (
	"slices"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/files/tabular"
)

// Request is what is wanted of a file.
type Request struct {
	// Wanted are found by their names, since a key may first come after the sample.
	Wanted []tabular.Wanted
	// Known has the name of every column, wanted or not. A key belongs to the one that equals it, or else is of its likeness.
	Known []string
	// Closed makes an error of a key that belongs to none.
	Closed bool
	// Whole puts each record in the one column, if any is wanted.
	Whole bool
}

// Feed returns the rows of the file. A record that shows the sample to have misled fails with DatatypeMismatch.
func (f *File) Feed(env *function.Env, request Request) plan.Feed {
	out := &feed{File: f, Request: request, env: env, exact: map[string]int{}, alike: map[string]int{}, names: tabular.Names(f.keys)}
	wanted := map[string]int{}
	for i, column := range request.Wanted {
		wanted[column.Name] = i + 1
	}
	for _, name := range slices.Backward(request.Known) {
		out.exact[name], out.alike[tabular.Likeness(name)] = wanted[name]-1, wanted[name]-1
	}
	return out
}

type feed struct {
	*File
	Request
	env *function.Env
	// These give the place among Wanted of a known name and of its likeness, or -1.
	exact, alike map[string]int
	// names are those of the sample's keys.
	names []string
}

func (f *feed) Next() (plan.Morsel, error) {
	var c *chunk
	var err error
	if len(f.sample) > 0 {
		c, f.sample[0], f.sample = f.sample[0], nil, f.sample[1:]
	} else if c, err = f.cutter.next(); err != nil {
		return nil, tabular.Placed(err, f.name, f.cutter.line)
	}
	if c == nil {
		return nil, nil
	}
	return func(emit func(*vector.Batch) error) error {
		defer f.cutter.recycle(c)
		return f.newConverter(c).run(emit)
	}, nil
}

// binding is a key as it is written, and the place among Wanted that it fills, or -1.
type binding struct {
	key    string
	column int
	exact  bool
	// next is the key that last followed it, and so is likely to again.
	next *binding
}

func (f *feed) bind(quoted string) (*binding, error) {
	name, err := jsontext.Unquote(quoted)
	if err != nil {
		return nil, err
	}
	if position, sampled := f.positions[name]; sampled {
		name = f.names[position]
	}
	if column, known := f.exact[name]; known {
		return &binding{key: quoted, column: column, exact: true}, nil
	} else if column, known := f.alike[tabular.Likeness(name)]; known {
		return &binding{key: quoted, column: column}, nil
	} else if f.Closed {
		return nil, errNoColumn(quoted)
	}
	return &binding{key: quoted, column: -1}, nil
}

func errNoColumn(quotedKey string) error {
	return misfit("there is no column for the key %s", tabular.Shown(quotedKey[1:len(quotedKey)-1]))
}

func misfit(format string, args ...any) error {
	return sqlerr.New(sqlerr.DatatypeMismatch, format, args...).
		WithHint("Set the option sample_size to all, so that this record is seen first, or use the option types or the option columns.")
}
