package session

import (
	"time"

	"github.com/shoaldb/shoal/server/querylog"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/optimize"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// optimize improves a plan, and notes how long that took.
func (p *portal) optimize(query *plan.Query) error {
	defer func(start time.Time) { p.planning = time.Since(start) }(time.Now())
	return optimize.Query(p.env, query)
}

// query optimizes a plan and runs it on the cluster.
func (s *Session) query(p *portal, query *plan.Query, emit sink) error {
	if err := p.optimize(query); err != nil {
		return err
	}
	return s.run(p, query, emit)
}

// answer is query for a SELECT. If optimizing has found its one row, as it does for
// most of what drivers and pools ask, there is nothing to run.
func (s *Session) answer(p *portal, query *plan.Query, emit sink) error {
	if err := p.optimize(query); err != nil {
		return err
	}
	row, known := plan.ConstantRow(query.Root)
	if !known {
		return s.run(p, query, emit)
	}
	batch := &vector.Batch{Len: 1, Columns: make([]*vector.Vector, len(row))}
	for i, constant := range row {
		batch.Columns[i] = vector.FromValues(constant.Type, constant.Value)
	}
	p.entry.SetUsage(querylog.Usage{Attempts: 1})
	return emit(batch)
}

func (s *Session) run(p *portal, query *plan.Query, emit sink) error {
	leave, err := s.awaitTurn(p, query)
	if err != nil {
		return err
	}
	defer leave()
	outcome, err := s.engine.Coordinator.Run(p.env.Context, forWorkers(*p.env, s.engine.Node.Pool), query, func(batch *vector.Batch) error {
		leave() // the client sets the pace from here, and may pause for ever
		return emit(batch)
	})
	p.entry.SetUsage(querylog.Usage{Attempts: outcome.Attempts, PeakMemory: outcome.PeakMemory, Profile: outcome.Profile})
	p.ran = outcome.Plan
	return s.engine.Transactions.Explain(p.env.Context, p.env.Generation, err)
}

// awaitTurn queues a plan that reads stored tables. Any other runs at once, so
// that the system tables answer when the node is busiest.
func (s *Session) awaitTurn(p *portal, query *plan.Query) (leave func(), err error) {
	scans := false
	plan.Walk(query.Root, func(node plan.Node) {
		if _, ok := node.(*plan.Scan); ok {
			scans = true
		}
	})
	if !scans {
		return func() {}, nil
	}
	defer p.entry.Dequeue()
	return s.engine.Gate.Enter(p.env.Context, p.entry.Enqueue)
}

// insert runs a write, and adds what it stored to the transaction.
func (s *Session) insert(p *portal, stmt *bind.Insert) (rows int64, err error) {
	store := s.tx.store
	err = s.query(p, stmt.Query, func(receipts *vector.Batch) error {
		for i := range receipts.Len {
			added, err := store.Append(p.env.Context, s.engine.Node.Blocks, []byte(receipts.Columns[0].String(i)))
			if err != nil {
				return err
			}
			rows += added
		}
		return nil
	})
	if err != nil {
		return rows, p.withoutRow(stmt.Table, err)
	}
	p.entry.AddRows(rows)
	return rows, nil
}
