package window

import (
	"math"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// call is a plan.WindowCall whose frame offsets have been evaluated.
type call struct {
	*plan.WindowCall
	start, end bound
}

type bound struct {
	plan.FrameBound
	offset types.Value
	isEnd  bool
}

func newCall(env *function.Env, planned *plan.WindowCall) (*call, error) {
	c := &call{WindowCall: planned, start: bound{FrameBound: planned.Frame.Start}, end: bound{FrameBound: planned.Frame.End, isEnd: true}}
	if err := c.start.evaluate(env, c.Frame.Unit, "starting"); err != nil {
		return nil, err
	}
	return c, c.end.evaluate(env, c.Frame.Unit, "ending")
}

func (b *bound) evaluate(env *function.Env, unit plan.FrameUnit, which string) (err error) {
	if b.Offset == nil {
		return nil
	}
	b.offset, err = expr.EvalConstant(env, b.Offset)
	switch {
	case err != nil:
		return err
	case b.offset.Null:
		return sqlerr.New(sqlerr.NullValueNotAllowed, "frame %s offset must not be null", which)
	case unit != plan.FrameRange && b.offset.Int < 0:
		return sqlerr.New(sqlerr.InvalidFrameSize, "frame %s offset must not be negative", which)
	}
	return nil
}

// frame is the rows that one row sees: those before the excluded ones, itself
// if it stands alone among them, and those after. Any of these may be empty.
type frame [3]span

func (f frame) len() int32 { return f[0].len() + f[1].len() + f[2].len() }

// framer finds the frames of one call.
type framer struct {
	exclude    plan.FrameExclusion
	start, end locator
	edges      [2][]int32
	frames     []frame
}

// locator sets, for each row of a page, the first row of its frame, or the one after the last.
type locator func(p *page, out []int32) error

func (s *sortedRun) newFramer(c *call) (f *framer, err error) {
	f = &framer{exclude: c.Frame.Exclude}
	f.start, err = s.newLocator(c.start, c.Frame.Unit)
	if err == nil {
		f.end, err = s.newLocator(c.end, c.Frame.Unit)
	}
	return f, err
}

// of returns the frames of the rows of the next page, until it is called again.
func (f *framer) of(p *page) ([]frame, error) {
	for i, locate := range []locator{f.start, f.end} {
		f.edges[i] = vector.Sized(f.edges[i], p.Len)
		if err := locate(p, f.edges[i]); err != nil {
			return nil, err
		}
	}
	f.frames = vector.Sized(f.frames, p.Len)
	for i, from := range f.edges[0] {
		row, to := p.first+int32(i), max(from, f.edges[1][i])
		if f.exclude == plan.ExcludeNothing {
			f.frames[i] = frame{{from, to}}
			continue
		}
		self, hole := span{}, span{row, row + 1}
		if f.exclude == plan.ExcludeTies && from <= row && row < to {
			self = hole
		}
		if f.exclude != plan.ExcludeCurrentRow {
			hole = p.places[i].peers
		}
		f.frames[i] = frame{{from, min(to, hole.from)}, self, {max(from, hole.to), to}}
	}
	return f.frames, nil
}

func (s *sortedRun) newLocator(b bound, unit plan.FrameUnit) (locator, error) {
	if unit == plan.FrameRange && b.Offset != nil {
		return s.newValueLocator(b)
	}
	distance := min(b.offset.Int, math.MaxInt32)
	if b.Kind == plan.UnboundedPreceding || b.Kind == plan.UnboundedFollowing {
		distance, unit = math.MaxInt32, plan.FrameRows
	}
	if b.Kind < plan.CurrentRow {
		distance = -distance
	}
	distance += int64(vector.Bit(b.isEnd))
	move := func(at int32, within span) int32 {
		return int32(min(max(int64(at)+distance, int64(within.from)), int64(within.to)))
	}
	groupStarts := s.newReader(s.groupStarts)
	return func(p *page, out []int32) (err error) {
		for i := 0; i < len(out) && err == nil; i++ {
			switch at := &p.places[i]; {
			case unit == plan.FrameRows:
				out[i] = move(p.first+int32(i), at.partition)
			case distance == 0:
				out[i] = at.peers.from
			case distance == 1:
				out[i] = at.peers.to
			default:
				out[i], err = groupStarts.number(move(at.group, at.groups), 0)
			}
		}
		return err
	}, nil
}
