package datafile

import (
	"sync"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/files/parquetfile"
)

// Opener returns the feed of one open file.
type Opener func(file plan.File, input Input) (plan.Feed, error)

// Feed gives the morsels of several files in turn. A file stays open until its last morsel has run.
type Feed struct {
	access Access
	env    *function.Env
	files  []plan.File
	open   Opener

	current plan.Feed
	mu      sync.Mutex
	latest  Input
	// users counts each open file's morsels, and the feed itself while it is taking them.
	users map[Input]int
}

// NewFeed returns a feed that the caller must close.
func (a Access) NewFeed(env *function.Env, files []plan.File, open Opener) *Feed {
	return &Feed{access: a, env: env, files: files, open: open, users: map[Input]int{}}
}

// Next returns nil after the last file's last morsel.
func (f *Feed) Next() (plan.Morsel, error) {
	for f.current != nil || len(f.files) > 0 {
		if f.current == nil {
			if err := f.advance(); err != nil {
				return nil, err
			}
		}
		input := f.latest
		morsel, err := f.current.Next()
		if morsel != nil || err != nil {
			f.use(input, 1)
			return func(emit func(*vector.Batch) error) error {
				defer f.use(input, -1)
				return morsel(emit)
			}, err
		}
		f.current = nil
		f.use(input, -1)
	}
	return nil, nil
}

func (f *Feed) advance() (err error) {
	file := f.files[0]
	if f.latest, err = f.access.Open(f.env.Context, file); err != nil {
		return err
	}
	f.use(f.latest, 1)
	f.files = f.files[1:]
	f.current, err = f.open(file, f.latest)
	return err
}

func (f *Feed) use(input Input, change int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.users[input] += change
	if f.users[input] == 0 {
		delete(f.users, input)
		_ = input.Close() // it was only read
	}
}

// Close closes the files that a failure or a LIMIT has left open.
func (f *Feed) Close() {
	for input, users := range f.users {
		f.use(input, -users)
	}
}

// ParquetRequest is what is wanted of a Parquet file.
type ParquetRequest struct {
	// Columns are found by name, and cast to their types if Casts allows.
	Columns []catalog.Column
	Casts   cast.Context
	// Keep, unless nil, chooses row groups. It is given the bounds of each of Columns, null where unknown.
	Keep func(bounds func(column int) (least, greatest types.Value)) bool
}

// Feed returns a morsel for each row group.
func (r ParquetRequest) Feed(env *function.Env, name string, file *parquetfile.File) (plan.Feed, error) {
	positions, err := Positions(name, file.Columns(), r.Columns)
	if err != nil {
		return nil, err
	}
	f := &groupFeed{ParquetRequest: r, env: env, file: file, positions: positions}
	for i, position := range positions {
		stored, wanted := expr.Column{ID: expr.ColumnID(i + 1), Type: file.Columns()[position].Type}, r.Columns[i].Type
		rounds := r.Casts == cast.Implicit && wanted.Mod.Set && stored.Type.Mod.Scale > wanted.Mod.Scale
		// What Parquet has no type for is written as text.
		parses := r.Casts != cast.Implicit && stored.Type.Element() == types.Text && stored.Type.Array == parquetfile.IsList(wanted)
		if rounds || !parses && !cast.Allowed(stored.Type, wanted, r.Casts) {
			return nil, sqlerr.New(sqlerr.DatatypeMismatch, `%s: column "%s" is of type %s, not %s`, name, r.Columns[i].Name, stored.Type, wanted)
		}
		f.stored, f.casts = append(f.stored, stored), append(f.casts, expr.Cast(stored.Ref(), wanted))
	}
	return f, nil
}

type groupFeed struct {
	ParquetRequest
	env       *function.Env
	file      *parquetfile.File
	positions []int
	stored    []expr.Column
	casts     []*expr.Expr
	next      int
}

func (f *groupFeed) Next() (plan.Morsel, error) {
	for f.next < f.file.Groups() {
		group := f.next
		f.next++
		if f.Keep == nil || f.Keep(func(column int) (least, greatest types.Value) { return f.bounds(group, column) }) {
			return func(emit func(*vector.Batch) error) error { return f.read(group, emit) }, nil
		}
	}
	return nil, nil
}

func (f *groupFeed) bounds(group, column int) (least, greatest types.Value) {
	if f.stored[column].Type != f.Columns[column].Type {
		return types.Null, types.Null
	}
	return f.file.Bounds(group, f.positions[column])
}

func (f *groupFeed) read(group int, emit func(*vector.Batch) error) error {
	program := expr.Compile(f.env, f.casts, f.stored)
	return f.file.ReadGroup(group, f.positions, func(b *vector.Batch) error {
		columns, err := program.Eval(b)
		if err != nil {
			return err
		}
		return emit(&vector.Batch{Len: b.Len, Columns: columns})
	})
}
