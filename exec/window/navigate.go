package window

import (
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// fetcher assembles a result from null, from defaults, and from the first argument at other rows.
type fetcher struct {
	values *reader
	// candidates holds a null, any defaults, and then the values at the wanted rows.
	candidates    *vector.Builder
	wanted, picks []int32
	picker        vector.Picker
}

func (s *sortedRun) newFetcher(c *call) *fetcher {
	return &fetcher{values: s.newReader(s.record(c.Args[0])), candidates: vector.NewBuilder(c.Output.Type, s.account)}
}

// begin starts a result of n nulls.
func (f *fetcher) begin(n int) {
	f.candidates.Reset()
	f.candidates.AppendNull()
	f.wanted, f.picks = f.wanted[:0], vector.Sized(f.picks, n)
	clear(f.picks)
}

// fetch makes result i the value at a row of the sorted run.
func (f *fetcher) fetch(i int, row int32) {
	f.picks[i], f.wanted = int32(f.candidates.Len()+len(f.wanted)), append(f.wanted, row)
}

func (f *fetcher) result() (*vector.Vector, error) {
	if err := f.values.gather(f.wanted, f.candidates); err != nil {
		return nil, err
	}
	return f.picker.Pick(f.candidates.Vector(), f.picks), nil
}

// newShift serves lag and lead.
func (s *sortedRun) newShift(c *call) evaluator {
	f, program, direction := s.newFetcher(c), s.compile(c.Args[1:]...), int64(1-2*vector.Bit(c.Func == plan.Lag))
	return func(p *page) (*vector.Vector, error) {
		args, err := program.Eval(p.Batch)
		if err != nil {
			return nil, err
		}
		f.begin(p.Len)
		f.candidates.AppendVector(args[1])
		for i, distance := range vector.Values[int32](args[0]) {
			switch target, within := int64(p.first)+int64(i)+direction*int64(distance), p.places[i].partition; {
			case args[0].IsNull(i):
			case target < int64(within.from) || target >= int64(within.to):
				f.picks[i] = int32(1 + i)
			default:
				f.fetch(i, int32(target))
			}
		}
		return f.result()
	}
}

// newNthValue serves first_value, last_value and nth_value.
func (s *sortedRun) newNthValue(c *call, framer *framer) evaluator {
	f, program := s.newFetcher(c), s.compile(c.Args[1:]...)
	return func(p *page) (*vector.Vector, error) {
		args, err := program.Eval(p.Batch)
		if err != nil {
			return nil, err
		}
		frames, err := framer.of(p)
		if err != nil {
			return nil, err
		}
		f.begin(p.Len)
		for i, frame := range frames {
			nth := int32(1)
			if c.Func == plan.LastValue {
				nth = frame.len()
			} else if len(args) > 0 && args[0].IsNull(i) {
				continue
			} else if len(args) > 0 {
				nth = vector.Values[int32](args[0])[i]
				if nth <= 0 {
					return nil, sqlerr.New(sqlerr.InvalidArgumentForNthValue, "argument of nth_value must be greater than zero")
				}
			}
			if row, found := frame.nth(nth); found {
				f.fetch(i, row)
			}
		}
		return f.result()
	}
}

// nth counts from 1.
func (f frame) nth(n int32) (row int32, found bool) {
	for _, part := range f {
		if n >= 1 && n <= part.len() {
			return part.from + n - 1, true
		}
		n -= part.len()
	}
	return 0, false
}
