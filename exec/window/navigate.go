package window

import (
	"github.com/shoaldb/shoal/sql/memory"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/vector"
)

// candidates returns the values of the vectors, one after another, and then a null.
func (s *sheet) candidates(c *call, vectors ...*vector.Builder) (values *vector.Vector, null int32) {
	all := vector.NewBuilder(c.Output.Type, s.account)
	for _, v := range vectors {
		all.AppendVector(v.Vector())
	}
	all.AppendNull()
	return all.Vector(), int32(all.Len() - 1)
}

// shift computes lag and lead.
func (s *sheet) shift(c *call) (column, error) {
	args, err := s.evaluate(c.Args...)
	defer args.Free()
	if err != nil {
		return column{}, err
	}
	values, null := s.candidates(c, args.Columns[0], args.Columns[2])
	distances, picks := args.Columns[1].Vector(), memory.Make[int32](s.account, s.rows.Len)
	steps, direction := vector.Values[int32](distances), int64(1-2*vector.Bit(c.Func == plan.Lag))
	for rows := range s.partitions() {
		for row := rows.from; row < rows.to; row++ {
			switch target := int64(row) + direction*int64(steps[row]); {
			case distances.IsNull(int(row)):
				picks[row] = null
			case target < int64(rows.from) || target >= int64(rows.to):
				picks[row] = int32(s.rows.Len) + row
			default:
				picks[row] = int32(target)
			}
		}
	}
	return column{values, picks}, nil
}

// nthValue computes first_value, last_value and nth_value.
func (s *sheet) nthValue(c *call, frames *frames) (column, error) {
	args, err := s.evaluate(c.Args...)
	defer args.Free()
	if err != nil {
		return column{}, err
	}
	values, null := s.candidates(c, args.Columns[0])
	places, picks := args.Columns[len(args.Columns)-1].Vector(), memory.Make[int32](s.account, s.rows.Len)
	for row := range picks {
		picks[row] = null
		frame, nth := frames.of(int32(row)), int32(1)
		switch {
		case c.Func == plan.LastValue:
			nth = frame.len()
		case c.Func == plan.FirstValue:
		case places.IsNull(row):
			continue
		default:
			if nth = vector.Values[int32](places)[row]; nth <= 0 {
				return column{}, sqlerr.New(sqlerr.InvalidArgumentForNthValue, "argument of nth_value must be greater than zero")
			}
		}
		for _, part := range frame {
			if nth >= 1 && nth <= part.len() {
				picks[row] = part.from + nth - 1
				break
			}
			nth -= part.len()
		}
	}
	return column{values, picks}, nil
}
