package window

import (
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// newFirstOfKeys serves plan.FirstOfKeys. Each row's fate depends on those before it, so it keeps the values that are taken in memory.
func (s *sortedRun) newFirstOfKeys(c *call) evaluator {
	const entryBytes = 48
	program, out := s.compile(c.Args...), vector.NewBuilder(types.Bool, s.account)
	taken := map[string]bool{}
	var wanted []string
	return func(p *page) (*vector.Vector, error) {
		keys, err := program.Eval(p.Batch)
		if err != nil {
			return nil, err
		}
		out.Reset()
		for row := range p.Len {
			free := true
			wanted = wanted[:0]
			for i, key := range keys {
				if !key.IsNull(row) {
					value := string(catalog.AppendKey(nil, []types.Type{types.Int4, key.Type}, []types.Value{{Int: int64(i)}, key.Peek(row)}))
					free, wanted = free && !taken[value], append(wanted, value)
				}
			}
			for i := 0; free && i < len(wanted); i++ {
				taken[wanted[i]] = true
				s.account.Charge(int64(entryBytes + len(wanted[i])))
			}
			vector.Append(out, free)
		}
		return out.Vector(), s.account.Require(0)
	}
}
