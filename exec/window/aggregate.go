package window

import (
	"cmp"
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// aggregation computes one aggregate over frames, many at a time, each as a group of an accumulator.
type aggregation struct {
	*sortedRun
	call   *call
	framer *framer
	// args has the arguments of every row and then, with a filter, whether it passes.
	args *pagedTable

	direct *feeder
	// carrier holds the state of the frame carried, for later pages to extend.
	carrier *feeder
	carried frame
	tree    *tree
	totals  *totals
	// These are set if there can be no tree, or no totals.
	treeless, totalless bool

	// The rest is for one page. heads lists the rows whose frame differs from the one before.
	frames []frame
	heads  []int32
	// A chain is a span of heads in which each frame extends the one before, so one state serves them all.
	chains  []span
	results *vector.Builder
	picks   []int32
	picker  vector.Picker
}

const (
	// treeThreshold is the mean size of a frame, fed row by row, above which a tree is cheaper.
	treeThreshold = 24
	// worthCarrying is the size of a frame that the next page should not feed again.
	worthCarrying = pageRows / 2
)

func (s *sortedRun) newAggregation(c *call, framer *framer) *aggregation {
	a := &aggregation{
		sortedRun: s, call: c, framer: framer, results: vector.NewBuilder(c.Output.Type, s.account),
		treeless:  c.Aggregate.Merge == nil || c.Aggregate.OrderSensitive,
		totalless: c.Aggregate.Merge == nil || !c.Aggregate.Merge.ExactSum,
	}
	var columns []types.Type
	for _, arg := range c.Args {
		columns = append(columns, arg.Type)
	}
	if c.Filter != nil {
		columns = append(columns, types.Bool)
	}
	a.args = s.newPagedTable(columns...)
	s.observers = append(s.observers, a.recordArgs())
	a.direct, a.carrier = a.newFeeder(c.Aggregate, a.args, len(c.Args)), a.newFeeder(c.Aggregate, a.args, len(c.Args))
	return a
}

// recordArgs evaluates the arguments of the rows that pass. The others repeat any of those.
func (a *aggregation) recordArgs() func(b *vector.Batch) error {
	filter, program := expr.NewFilter(a.task.Env, a.call.Filter, a.input), a.compile(a.call.Args...)
	var spread vector.BatchPicker
	return func(b *vector.Batch) error {
		rows, err := filter.Rows(b)
		if err != nil {
			return err
		}
		var values []*vector.Vector
		if len(rows) == 0 {
			for _, arg := range a.call.Args {
				values = append(values, vector.FromValues(arg.Type, types.Null))
			}
		} else if values, err = program.EvalRows(b, rows); err != nil {
			return err
		}
		if a.call.Filter != nil {
			places, passes := make([]int32, b.Len), make([]bool, b.Len)
			for i, row := range rows {
				places[row], passes[row] = int32(i), true
			}
			values = append(spread.Pick(values, places).Columns, vector.Of(types.Bool, passes))
		}
		return a.args.append(b.Len, values...)
	}
}

func (a *aggregation) evaluate(p *page) (_ *vector.Vector, err error) {
	if a.frames, err = a.framer.of(p); err != nil {
		return nil, err
	}
	a.results.Reset()
	if !a.totalless && overlap(a.frames) && a.hasTotals(longest(a.frames)) {
		err = a.totals.over(a.frames, a.results)
		return a.results.Vector(), err
	}
	a.picks = vector.Sized(a.picks, p.Len)
	if a.findChains() > treeThreshold*pageRows && a.hasTree() {
		err = a.runTree()
	} else {
		err = a.runChains()
	}
	if err != nil {
		return nil, err
	}
	for row, heads := 0, a.heads; row < p.Len; row++ {
		if len(heads) > 0 && int(heads[0]) == row {
			heads = heads[1:]
		} else {
			a.picks[row] = a.picks[row-1]
		}
	}
	return a.picker.Pick(a.results.Vector(), a.picks), nil
}

// overlap reports whether different frames share rows. If not, chains feed each row once.
func overlap(frames []frame) bool {
	for i := 1; i < len(frames); i++ {
		if f, last := &frames[i], &frames[i-1]; f[0] != last[0] && (f[0].from < last[0].to || f[2].len() > 0) {
			return true
		}
	}
	return false
}

func longest(frames []frame) (rows int32) {
	for i := range frames {
		rows = max(rows, frames[i].len())
	}
	return rows
}

// extends reports whether f is the rows of earlier and then, perhaps, more.
func (f frame) extends(earlier frame) bool {
	return earlier.len() == earlier[0].len() && f[0].from == earlier[0].from && f[0].to >= earlier[0].to
}

// findChains returns how many rows would be fed to the chains that begin and end in this page.
func (a *aggregation) findChains() (fed int64) {
	a.heads, a.chains = append(a.heads[:0], 0), append(a.chains[:0], span{0, 1})
	for row := 1; row < len(a.frames); row++ {
		f, last := a.frames[row], a.frames[row-1]
		if f == last {
			continue
		}
		head := int32(len(a.heads))
		a.heads = append(a.heads, int32(row))
		if f.extends(last) {
			a.chains[len(a.chains)-1].to++
			continue
		}
		if len(a.chains) > 1 {
			fed += int64(last.len())
		}
		a.chains = append(a.chains, span{head, head + 1})
	}
	return fed
}

func (a *aggregation) runChains() error {
	chains, last := a.chains, a.frames[len(a.frames)-1]
	if a.carried.len() > 0 && a.frames[0].extends(a.carried) {
		if err := a.carry(chains[:1]); err != nil {
			return err
		}
		chains = chains[1:]
	}
	if len(chains) > 0 && last.len() >= worthCarrying {
		a.carrier.begin(1)
		a.carried = frame{}
		if err := a.carry(chains[len(chains)-1:]); err != nil {
			return err
		}
		chains = chains[:len(chains)-1]
	}
	a.direct.begin(len(chains))
	return a.advance(a.direct, chains, 0)
}

func (a *aggregation) carry(chain []span) error {
	fed := a.carried.len()
	a.carried = a.frames[a.heads[chain[0].to-1]]
	return a.advance(a.carrier, chain, fed)
}

// advance takes chains through their frames in step, each as a group whose state already has fed rows.
func (a *aggregation) advance(feeder *feeder, chains []span, fed int32) error {
	// With the longest first, those that go on are always the first groups.
	slices.SortStableFunc(chains, func(x, y span) int { return cmp.Compare(y.len(), x.len()) })
	for step := int32(0); len(chains) > 0; step++ {
		for group, chain := range chains {
			row := a.heads[chain.from+step]
			if step > 0 {
				fed = a.frames[row-1].len()
			}
			news := a.frames[row]
			news[0].from += fed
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
	return nil
}
