package window

import (
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/vector"
)

// rank computes the functions of a row's place in its partition.
func (s *sheet) rank(c *call) column {
	out := vector.NewBuilder(c.Output.Type, s.account)
	for rows, groups := range s.partitions() {
		n := int(rows.len())
		switch c.Func {
		case plan.RowNumber:
			for i, numbers := 0, vector.Extend[int64](out, n); i < n; i++ {
				numbers[i] = int64(i + 1)
			}
		case plan.Rank:
			for i, ranks := 0, vector.Extend[int64](out, n); i < n; i++ {
				ranks[i] = int64(s.peersOf(rows.from+int32(i)).from - rows.from + 1)
			}
		case plan.DenseRank:
			for i, ranks := 0, vector.Extend[int64](out, n); i < n; i++ {
				ranks[i] = int64(s.groupOf[int(rows.from)+i] - groups.from + 1)
			}
		case plan.PercentRank:
			for i, shares := 0, vector.Extend[float64](out, n); i < n; i++ {
				shares[i] = float64(s.peersOf(rows.from+int32(i)).from-rows.from) / float64(max(n-1, 1))
			}
		default:
			for i, shares := 0, vector.Extend[float64](out, n); i < n; i++ {
				shares[i] = float64(s.peersOf(rows.from+int32(i)).to-rows.from) / float64(n)
			}
		}
	}
	return column{values: out.Vector()}
}

// ntile takes the number of buckets from the first row of the partition at which that is not null.
func (s *sheet) ntile(c *call) (column, error) {
	args, err := s.evaluate(c.Args...)
	defer args.Free()
	if err != nil {
		return column{}, err
	}
	counts, out := args.Columns[0].Vector(), vector.NewBuilder(c.Output.Type, s.account)
	for rows := range s.partitions() {
		n := rows.len()
		for ; rows.from < rows.to && counts.IsNull(int(rows.from)); rows.from++ {
			out.AppendNull()
		}
		if rows.len() == 0 {
			continue
		}
		buckets := int32(counts.Peek(int(rows.from)).Int)
		if buckets <= 0 {
			return column{}, sqlerr.New(sqlerr.InvalidArgumentForNtile, "argument of ntile must be greater than zero")
		}
		fillBuckets(vector.Extend[int32](out, int(rows.len())), n/buckets, n%buckets)
	}
	return column{values: out.Vector()}, nil
}

// fillBuckets gives each bucket size rows, and the first larger ones one more.
func fillBuckets(out []int32, size, larger int32) {
	bucket, left := int32(0), int32(0)
	for i := range out {
		if left == 0 {
			bucket, left = bucket+1, size+int32(vector.Bit(bucket < larger))
		}
		out[i], left = bucket, left-1
	}
}
