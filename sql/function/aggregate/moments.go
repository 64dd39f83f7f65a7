package aggregate

import (
	"encoding/binary"
	"math"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// moments summarizes pairs of floats: their number, their sums, and the sums of
// the products of their distances from the means. Updating those, as Youngs and
// Cramer do, avoids the cancellation that plain sums of squares suffer.
// Between workers it travels as a bytea.
type moments struct{ n, x, y, xx, yy, xy float64 }

var mergeMoments = mergesItself(internal(declare("merge_moments", types.Bytea, newMomentSum, types.Bytea)))

// declareMoments declares the part that summarizes x alone, or y and x.
func declareMoments(args ...types.Type) *function.Aggregate {
	return mergedBy(mergeMoments, internal(declare("moments", types.Bytea, newMomentSum, args...)))
}

func (m *moments) fields() [6]*float64 { return [...]*float64{&m.n, &m.x, &m.y, &m.xx, &m.yy, &m.xy} }

func (m *moments) decode(encoded string) {
	for i, field := range m.fields() {
		*field = math.Float64frombits(binary.LittleEndian.Uint64([]byte(encoded[8*i : 8*i+8])))
	}
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func (m *moments) add(x, y float64) error {
	before := *m
	m.n, m.x, m.y = m.n+1, m.x+x, m.y+y
	// An argument that is not finite turns what depends on it to NaN.
	dx, dy, weight := float64(x*m.n)-m.x, float64(y*m.n)-m.y, 1/max(m.n*before.n, 1)
	m.xx, m.yy, m.xy = m.xx+float64(dx*dx*weight), m.yy+float64(dy*dy*weight), m.xy+float64(dx*dy*weight)
	return m.check(before.x, x, before.y, y)
}

func (m *moments) merge(other moments) error {
	if other.n == 0 {
		return nil
	} else if m.n == 0 {
		*m = other
		return nil
	}
	before := *m
	dx, dy, weight := m.x/m.n-other.x/other.n, m.y/m.n-other.y/other.n, m.n*other.n
	m.n, m.x, m.y = m.n+other.n, m.x+other.x, m.y+other.y
	m.xx += other.xx + weight*dx*dx/m.n
	m.yy += other.yy + weight*dy*dy/m.n
	m.xy += other.xy + weight*dx*dy/m.n
	return m.check(before.x, other.x, before.y, other.y)
}

// check fails if sums have overflowed, given the two terms of each.
func (m *moments) check(x1, x2, y1, y2 float64) error {
	if finite(m.xx+m.yy) || !(finite(x1) && finite(x2) && !finite(m.xx) || finite(y1) && finite(y2) && !finite(m.yy)) {
		return nil
	}
	return errOverflow
}

// momentSum takes floats, or encoded moments.
type momentSum struct {
	account *memory.Account
	states  []moments
}

func newMomentSum(_ *function.Env, _ []types.Type, account *memory.Account) function.Accumulator {
	return &momentSum{account: account}
}

func (s *momentSum) Resize(groups int) { s.states = memory.ResizeZeroed(s.account, s.states, groups) }

func (s *momentSum) Add(groups []int32, args []*vector.Vector) (err error) {
	if args[0].Layout == types.LayoutBytes {
		var part moments
		for row := 0; row < len(groups) && err == nil; row++ {
			part.decode(args[0].String(row))
			err = s.states[groups[row]].merge(part)
		}
		return err
	}
	ys, xs := vector.Values[float64](args[0]), vector.Values[float64](args[len(args)-1])
	for row := 0; row < len(groups) && err == nil; row++ {
		err = s.states[groups[row]].add(xs[row], ys[row])
	}
	return err
}

func (s *momentSum) Emit(from, to int, out *vector.Builder) error {
	for g := from; g < to; g++ {
		fields := s.states[g].fields()
		encoded := out.ExtendString(8 * len(fields))
		for i, field := range fields {
			binary.LittleEndian.PutUint64(encoded[8*i:], math.Float64bits(*field))
		}
	}
	return nil
}

// fromMoments lifts a statistic, which is null for no rows and wherever it says that it is undefined.
func fromMoments(statistic func(m *moments) (value float64, defined bool)) function.Kernel {
	return function.Stateless(func(call *function.Call) error {
		var m moments
		for row := range call.Len {
			m.decode(call.Args[0].String(row))
			if value, defined := statistic(&m); defined && m.n > 0 {
				vector.Append(call.Out, value)
			} else {
				call.Out.AppendNull()
			}
		}
		return nil
	})
}
