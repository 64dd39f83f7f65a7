package session

import (
	"context"
	"slices"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// load runs a COPY FROM whose rows come from the feed that open returns.
func (s *Session) load(p *portal, stmt *bind.CopyFrom, open func(context.Context) (plan.Feed, error)) (int64, error) {
	if stmt.Input.Open = open; len(stmt.Drawn) == 0 {
		return s.insert(p, &stmt.Insert)
	}
	pool, account := s.engine.Node.Pool, s.engine.Node.Budget.Child("COPY", p.env.Settings.QueryMemoryLimit)
	defer account.Close()
	columns := stmt.Input.Output
	stmt.Input.Open = func(ctx context.Context) (plan.Feed, error) {
		feed, err := open(ctx)
		started := make(chan struct{})
		close(started)
		return &drawingFeed{feed, ctx, forWorkers(*p.env, pool), pool, account, columns, stmt.Drawn, started}, err
	}
	return s.insert(p, &stmt.Insert)
}

// drawingFeed adds to a load's rows the values that they draw from sequences. Morsels
// are parsed and written in parallel, and take turns only to draw, so the values follow the input's order.
type drawingFeed struct {
	plan.Feed
	ctx     context.Context
	env     *function.Env
	pool    *pipeline.Pool
	account *memory.Account
	// columns are those of the feed, and then one for each of drawn.
	columns []expr.Column
	drawn   []*expr.Expr
	// last is closed once the last morsel so far has had its turn.
	last chan struct{}
}

func (f *drawingFeed) Next() (plan.Morsel, error) {
	morsel, err := f.Feed.Next()
	if morsel == nil || err != nil {
		return nil, err
	}
	turn, done := f.last, make(chan struct{})
	f.last = done
	return func(emit func(*vector.Batch) error) error {
		types, read := plan.Types(f.columns), len(f.columns)-len(f.drawn)
		rows, values := vector.NewTable(types[:read], f.account), vector.NewTable(types[read:], f.account)
		defer rows.Free()
		defer values.Free()
		if err := f.fill(morsel, rows, values, turn, done); err != nil || rows.Len == 0 {
			return err
		}
		return emit(&vector.Batch{Len: rows.Len, Columns: slices.Concat(rows.Batch().Columns, values.Batch().Columns)})
	}, nil
}

func (f *drawingFeed) fill(morsel plan.Morsel, rows, values *vector.Table, turn <-chan struct{}, done chan<- struct{}) error {
	defer close(done)
	err := morsel(func(b *vector.Batch) error {
		rows.Append(b)
		return nil
	})
	if err != nil {
		return err
	}
	err = f.pool.Block(func() error {
		select {
		case <-turn:
			return nil
		case <-f.ctx.Done():
			return context.Cause(f.ctx)
		}
	})
	program, step := expr.Compile(f.env, f.drawn, nil), expr.RowsAtOnce(f.drawn)
	for err == nil && values.Len < rows.Len {
		b := vector.Batch{Len: min(rows.Len-values.Len, step)}
		if b.Columns, err = program.Eval(&b); err == nil {
			values.Append(&b)
		}
	}
	return err
}
