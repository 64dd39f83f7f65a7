package window

import (
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/memory"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/types"
	"github.com/shoaldb/shoal/sql/vector"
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
	switch b.offset, err = expr.EvalConstant(env, b.Offset); {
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

// frames is the frame of one call for every row of a sheet.
type frames struct {
	sheet        *sheet
	starts, ends []int32
	exclude      plan.FrameExclusion
}

func (s *sheet) newFrames(c *call) (*frames, error) {
	n := s.rows.Len
	f := &frames{s, memory.Make[int32](s.account, n), memory.Make[int32](s.account, n), c.Frame.Exclude}
	if err := s.locate(c.start, c.Frame.Unit, f.starts); err != nil {
		return f, err
	}
	return f, s.locate(c.end, c.Frame.Unit, f.ends)
}

func (f *frames) free() {
	memory.Free(f.sheet.account, f.starts)
	memory.Free(f.sheet.account, f.ends)
}

func (f *frames) of(row int32) frame {
	from, to := f.starts[row], max(f.starts[row], f.ends[row])
	if f.exclude == plan.ExcludeNothing {
		return frame{{from, to}}
	}
	self, hole := span{}, span{row, row + 1}
	if f.exclude != plan.ExcludeCurrentRow {
		hole = f.sheet.peersOf(row)
	}
	if f.exclude == plan.ExcludeTies && from <= row && row < to {
		self = span{row, row + 1}
	}
	return frame{{from, min(to, hole.from)}, self, {max(from, hole.to), to}}
}

// locate sets, for each row, the first row of its frame, or the one after the last.
func (s *sheet) locate(b bound, unit plan.FrameUnit, out []int32) error {
	if unit == plan.FrameRange && b.Offset != nil {
		return s.locateByValue(b, out)
	}
	distance := min(b.offset.Int, int64(s.rows.Len))
	if b.Kind == plan.UnboundedPreceding || b.Kind == plan.UnboundedFollowing {
		distance = int64(s.rows.Len) + 1
	}
	if b.Kind < plan.CurrentRow {
		distance = -distance
	}
	distance += int64(vector.Bit(b.isEnd))
	move := func(at int32, within span) int32 {
		return int32(min(max(int64(at)+distance, int64(within.from)), int64(within.to)))
	}
	for rows, groups := range s.partitions() {
		for row := rows.from; row < rows.to; row++ {
			if unit == plan.FrameRows {
				out[row] = move(row, rows)
			} else {
				out[row] = s.groupStarts[move(s.groupOf[row], groups)]
			}
		}
	}
	return nil
}
