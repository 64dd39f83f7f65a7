package session

import (
	"github.com/shoaldb/shoal/server/querylog"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/explain"
	"github.com/shoaldb/shoal/sql/optimize"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/vector"
)

// query optimizes a plan and runs it on the cluster.
func (s *Session) query(p *portal, query *plan.Query, emit sink) error {
	if err := optimize.Query(p.env, query); err != nil {
		return err
	}
	return s.run(p, query, emit)
}

// answer is query for a SELECT. If optimizing has found its one row, as it does for
// most of what drivers and pools ask, there is nothing to run.
func (s *Session) answer(p *portal, query *plan.Query, emit sink) error {
	if err := optimize.Query(p.env, query); err != nil {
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

// explain returns the rows of EXPLAIN.
func (s *Session) explain(p *portal, stmt *bind.Explain) ([]string, error) {
	describe := s.planOf
	if stmt.Analyze {
		describe = s.analyze
	}
	described, err := describe(p, stmt.Statement)
	if err != nil {
		return nil, err
	}
	if !stmt.JSON {
		return described.Text(p.env), nil
	}
	document, err := described.JSON(p.env)
	return []string{document}, err
}

var errNoPlan = sqlerr.Unsupported("EXPLAIN of a statement that has no plan")

// queryOf returns the plan of a statement that can be explained, or nil.
func queryOf(bound bind.Statement) *plan.Query {
	switch stmt := bound.(type) {
	case *bind.Select:
		return stmt.Query
	case *bind.Insert:
		return stmt.Query
	case *bind.Modify:
		return stmt.Query
	case *bind.CreateTable:
		return stmt.Rows
	default:
		return nil
	}
}

func (s *Session) planOf(p *portal, bound bind.Statement) (*explain.Plan, error) {
	query := queryOf(bound)
	if query == nil {
		return nil, errNoPlan
	}
	if err := optimize.Query(p.env, query); err != nil {
		return nil, err
	}
	return s.engine.Coordinator.Explain(p.env.Context, p.env, query)
}

// analyze runs a statement, with all its effects, and returns its plan in place of its rows.
func (s *Session) analyze(p *portal, bound bind.Statement) (_ *explain.Plan, err error) {
	if stmt, selects := bound.(*bind.Select); selects {
		err = s.query(p, stmt.Query, discard)
	} else if w := s.asWrite(p, bound); w != nil && queryOf(bound) != nil {
		_, err = s.runWrite(w)
	} else {
		err = errNoPlan
	}
	return &p.ran, err
}
