package aggregate

import (
	"bytes"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	declareOrdered("mode", types.AnyElement, func(_ *function.Env, args []types.Type, account *memory.Account) function.Accumulator {
		return &mode{choice: newChoice(args[0], account), lastKeys: buffers{account: account}}
	}, types.AnyElement)
}

// mode chooses the first of the most frequent values. They come sorted, so equal ones form a run.
type mode struct {
	choice
	runs     []runLengths
	lastKeys buffers
	key      []byte
}

type runLengths struct{ current, longest int64 }

func (m *mode) Resize(groups int) {
	m.choice.Resize(groups)
	m.lastKeys.Resize(groups)
	m.runs = memory.ResizeZeroed(m.account, m.runs, groups)
}

func (m *mode) Add(groups []int32, args []*vector.Vector) error {
	v := args[0]
	for row, g := range groups {
		run := &m.runs[g]
		m.key = types.AppendKey(m.key[:0], v.Type, v.Peek(row))
		if !bytes.Equal(m.key, m.lastKeys.bytes(int(g))) {
			if err := m.lastKeys.set(int(g), m.key); err != nil {
				return err
			}
			run.current = 0
		}
		run.current++
		if run.current > run.longest {
			run.longest = run.current
			m.choose(g, row)
		}
	}
	m.keep(v)
	return nil
}
