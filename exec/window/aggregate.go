package window

import (
	"cmp"
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/memory"
	"github.com/shoaldb/shoal/sql/vector"
)

// aggregation computes one aggregate over the frames of a sheet, many frames at
// a time, each as a group of an accumulator.
type aggregation struct {
	*sheet
	call   *call
	frames *frames
	// args holds the rows that pass the filter. Unless that is all of them,
	// passed gives how many do before each row of the sheet.
	args   *vector.Table
	passed []int32

	// heads lists the rows whose frame differs from the one before.
	heads []int32
	// A chain is a span of heads in which each frame is the one before and more, so one state serves them all.
	chains []span

	results *vector.Builder
	picks   []int32
}

// treeThreshold is the mean number of rows fed for each row above which a tree is cheaper.
const treeThreshold = 24

func (s *sheet) aggregate(c *call, frames *frames) (column, error) {
	scratch := s.account.Child("a window aggregate", 0)
	defer scratch.Close()
	a := &aggregation{
		sheet: s, call: c, frames: frames,
		results: vector.NewBuilder(c.Output.Type, s.account), picks: memory.Make[int32](s.account, s.rows.Len),
	}
	if err := a.evaluateArgs(scratch); err != nil {
		return column{}, err
	}
	fed := a.findChains(scratch)
	direct := a.newFeeder(c.Aggregate, a.args.Batch().Columns, scratch)
	var merged *tree
	if c.Aggregate.Merge != nil && fed > treeThreshold*int64(s.rows.Len) {
		// Nodes combine rows that may share no frame, so an error among them proves nothing.
		merged, _ = a.newTree(direct, scratch)
	}
	var err error
	if merged != nil {
		err = a.runTree(merged)
	} else {
		err = a.runChains(direct)
	}
	a.spreadPicks()
	return column{a.results.Vector(), a.picks}, err
}

func (a *aggregation) evaluateArgs(account *memory.Account) error {
	env := a.task.Env
	a.args = vector.NewTable(typesOf(a.call.Args), account)
	filter, program := expr.NewFilter(env, a.call.Filter, a.input), expr.Compile(env, a.call.Args, a.input)
	if a.call.Filter != nil {
		a.passed = memory.Zeroed[int32](account, a.rows.Len+1)
	}
	err := a.eachBatch(func(from int, b *vector.Batch) error {
		rows, err := filter.Rows(b)
		if err != nil || len(rows) == 0 {
			return err
		}
		for i := 0; a.passed != nil && i < len(rows); i++ {
			a.passed[from+int(rows[i])+1] = 1
		}
		values, err := program.EvalRows(b, rows)
		if err == nil {
			a.args.Append(&vector.Batch{Len: len(rows), Columns: values})
		}
		return err
	})
	for row := 1; row < len(a.passed); row++ {
		a.passed[row] += a.passed[row-1]
	}
	return err
}

// frameOf returns the frame of a row, as rows of args.
func (a *aggregation) frameOf(row int32) frame {
	f := a.frames.of(row)
	for i := 0; a.passed != nil && i < len(f); i++ {
		f[i] = span{a.passed[f[i].from], a.passed[f[i].to]}
	}
	return f
}

// findChains returns how many rows the chains would be fed.
func (a *aggregation) findChains(account *memory.Account) (fed int64) {
	a.heads, a.chains = memory.Make[int32](account, a.rows.Len)[:0], memory.Make[span](account, a.rows.Len)[:0]
	var last frame
	for row := range int32(a.rows.Len) {
		f := a.frameOf(row)
		if row > 0 && f == last {
			continue
		}
		head := int32(len(a.heads))
		if row > 0 && last.len() == last[0].len() && f[0].from == last[0].from && f[0].to >= last[0].to {
			a.chains[len(a.chains)-1].to++
			fed -= int64(last.len())
		} else {
			a.chains = append(a.chains, span{head, head + 1})
		}
		a.heads, last, fed = append(a.heads, row), f, fed+int64(f.len())
	}
	return fed
}

// runChains advances many chains in step, one frame at a time.
func (a *aggregation) runChains(feeder *feeder) error {
	for chains := range slices.Chunk(a.chains, vector.BatchSize) {
		// With the longest first, those that go on are always the first groups.
		slices.SortFunc(chains, func(x, y span) int { return cmp.Compare(y.len(), x.len()) })
		feeder.begin(len(chains))
		for step := int32(0); len(chains) > 0; step++ {
			for group, chain := range chains {
				row := a.heads[chain.from+step]
				news := a.frameOf(row)
				if step > 0 {
					news[0].from += a.frameOf(a.heads[chain.from+step-1]).len()
				}
				for _, part := range news {
					feeder.feed(group, part)
				}
				a.picks[row] = int32(a.results.Len() + group)
			}
			if err := feeder.emit(len(chains), a.results); err != nil {
				return err
			}
			for len(chains) > 0 && chains[len(chains)-1].len() == step+1 {
				chains = chains[:len(chains)-1]
			}
		}
	}
	return nil
}

func (a *aggregation) runTree(t *tree) error {
	for heads := range slices.Chunk(a.heads, vector.BatchSize) {
		t.feeder.begin(len(heads))
		for group, row := range heads {
			for _, part := range a.frameOf(row) {
				t.feed(group, 0, part)
			}
			a.picks[row] = int32(a.results.Len() + group)
		}
		if err := t.feeder.emit(len(heads), a.results); err != nil {
			return err
		}
	}
	return nil
}

// spreadPicks gives the result of each head to the rows up to the next.
func (a *aggregation) spreadPicks() {
	heads := a.heads
	for row := range a.picks {
		if len(heads) > 0 && int(heads[0]) == row {
			heads = heads[1:]
		} else {
			a.picks[row] = a.picks[row-1]
		}
	}
}
