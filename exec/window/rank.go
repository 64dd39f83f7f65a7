package window

import (
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// newRank serves the functions of a row's place in its partition.
func (s *sortedRun) newRank(c *call) evaluator {
	switch c.Func {
	case plan.RowNumber:
		return ofPlace(s, c, func(row int32, at *place) int64 { return int64(row - at.partition.from + 1) })
	case plan.Rank:
		return ofPlace(s, c, func(_ int32, at *place) int64 { return int64(at.peers.from - at.partition.from + 1) })
	case plan.DenseRank:
		return ofPlace(s, c, func(_ int32, at *place) int64 { return int64(at.group - at.groups.from + 1) })
	case plan.PercentRank:
		return ofPlace(s, c, func(_ int32, at *place) float64 {
			return float64(at.peers.from-at.partition.from) / float64(max(at.partition.len()-1, 1))
		})
	}
	return ofPlace(s, c, func(_ int32, at *place) float64 {
		return float64(at.peers.to-at.partition.from) / float64(at.partition.len())
	})
}

func ofPlace[T int64 | float64](s *sortedRun, c *call, f func(row int32, at *place) T) evaluator {
	out := vector.NewBuilder(c.Output.Type, s.account)
	return func(p *page) (*vector.Vector, error) {
		out.Reset()
		for i, results := 0, vector.Extend[T](out, p.Len); i < len(results); i++ {
			results[i] = f(p.first+int32(i), &p.places[i])
		}
		return out.Vector(), nil
	}
}

// newNtile takes the number of buckets from the first row of a partition at which that is not null.
func (s *sortedRun) newNtile(c *call) evaluator {
	program, out := s.compile(c.Args...), vector.NewBuilder(c.Output.Type, s.account)
	var buckets, bucket, left int32
	return func(p *page) (*vector.Vector, error) {
		args, err := program.Eval(p.Batch)
		if err != nil {
			return nil, err
		}
		out.Reset()
		for i, at := range p.places {
			if p.first+int32(i) == at.partition.from {
				buckets, bucket, left = 0, 0, 0
			}
			if buckets == 0 && args[0].IsNull(i) {
				out.AppendNull()
				continue
			}
			if buckets == 0 {
				buckets = vector.Values[int32](args[0])[i]
				if buckets <= 0 {
					return nil, sqlerr.New(sqlerr.InvalidArgumentForNtile, "argument of ntile must be greater than zero")
				}
			}
			if n := at.partition.len(); left == 0 {
				bucket, left = bucket+1, n/buckets+int32(vector.Bit(bucket < n%buckets))
			}
			left--
			vector.Append(out, bucket)
		}
		return out.Vector(), nil
	}
}
