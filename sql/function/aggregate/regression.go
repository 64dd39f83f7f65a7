package aggregate

import (
	"math"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	pairs := declareMoments(types.Float8, types.Float8)
	for name, statistic := range map[string]func(m *moments) (float64, bool){
		"regr_sxx":       func(m *moments) (float64, bool) { return m.xx, true },
		"regr_syy":       func(m *moments) (float64, bool) { return m.yy, true },
		"regr_sxy":       func(m *moments) (float64, bool) { return m.xy, true },
		"regr_avgx":      func(m *moments) (float64, bool) { return m.x / m.n, true },
		"regr_avgy":      func(m *moments) (float64, bool) { return m.y / m.n, true },
		"regr_slope":     func(m *moments) (float64, bool) { return m.xy / m.xx, m.xx != 0 },
		"regr_intercept": func(m *moments) (float64, bool) { return (m.y - m.x*m.xy/m.xx) / m.n, m.xx != 0 },
		"regr_r2":        determination,
		"covar_pop":      func(m *moments) (float64, bool) { return m.xy / m.n, true },
		"covar_samp":     func(m *moments) (float64, bool) { return m.xy / (m.n - 1), m.n > 1 },
		"corr":           func(m *moments) (float64, bool) { return m.xy / math.Sqrt(m.xx*m.yy), m.xx != 0 && m.yy != 0 },
	} {
		compose(name, types.Float8, pairs.Args, fromMoments(statistic), pairs)
	}
	count := func(_ *function.Env, _ []types.Type, account *memory.Account) function.Accumulator {
		return &counter{account: account}
	}
	mergedBy(sumCounts, declare("regr_count", types.Int8, count, pairs.Args...))
}

func determination(m *moments) (float64, bool) {
	if m.yy == 0 {
		return 1, m.xx != 0
	}
	return m.xy * m.xy / (m.xx * m.yy), m.xx != 0
}
