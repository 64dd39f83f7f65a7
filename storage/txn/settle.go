package txn

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/shoaldb/shoal/storage/commitlog"
	"github.com/shoaldb/shoal/storage/envelope"
	"github.com/shoaldb/shoal/storage/leader"
	"github.com/shoaldb/shoal/storage/state"
)

var errTrimmed = errors.New("its records are no longer kept")

// search is what a node has found of its own commits in the records (after, last].
// All the commits that were on their way to a lost leader look in much the same records, which are read once.
type search struct {
	// The rest belongs to whoever is running.
	running     mutex
	after, last uint64
	found       map[string]Outcome
	// tombstone is the last of those records that no longer lists its transactions, or 0.
	tombstone uint64
}

// settle finds out from the log whether a forwarded commit was Committed or Declined. It ends the epoch if no other node has.
func (c *cluster) settle(sent Forwarded) (Outcome, error) {
	m := c.manager
	ctx, cancel := context.WithTimeout(m.alive, storeTimeout)
	defer cancel()
	var failingSince time.Time
	for {
		var err error
		switch step := c.next(sent.Epoch); step.Action {
		case leader.Wait:
			err = c.wait(ctx, step.Pause)
		case leader.Fence:
			err = m.write(&request{}, step).failure
		default:
			var outcome Outcome
			outcome, err = c.find(ctx, sent, step.Term.Epoch)
			if err == nil || errors.Is(err, errTrimmed) {
				return outcome, err
			}
		}
		if err == nil {
			continue
		}
		// A store that takes no record may still show that the commit is there, or that another node has taken over.
		if s, err := m.Latest(ctx); err == nil {
			outcome, err := c.find(ctx, sent, s.Number)
			if err == nil && (outcome.Verdict == Committed || s.Term.Epoch > sent.Epoch) {
				return outcome, nil
			}
		}
		failingSince = cmp.Or(failingSince, time.Now())
		if ctx.Err() != nil || time.Since(failingSince) > settleTimeout {
			return Outcome{}, err
		}
		time.Sleep(settleInterval)
	}
}

// find looks for a commit in the records up to last. Declined says only that it is not in those.
func (c *cluster) find(ctx context.Context, sent Forwarded, last uint64) (Outcome, error) {
	s, log := &c.search, c.manager.log
	if err := s.running.lock(ctx); err != nil {
		return Outcome{}, err
	}
	defer s.running.unlock()
	if s.last != last {
		s.after, s.last, s.found, s.tombstone = last, last, map[string]Outcome{}, 0
	}
	reached := sent.After
	err := log.Scan(ctx, sent.After+1, s.after, func(r *state.Record) error {
		reached = r.Number
		s.note(r, c.idPrefix)
		return nil
	})
	if err != nil {
		return Outcome{}, err
	} else if reached < s.after {
		return Outcome{}, envelope.Missing(commitlog.Name(reached + 1))
	}
	s.after = min(s.after, sent.After)
	switch outcome, found := s.found[sent.ID]; {
	case found:
		return outcome, log.Sync(ctx, outcome.Record)
	case s.tombstone > sent.After:
		return Outcome{}, errTrimmed
	default:
		return Outcome{Verdict: Declined}, nil
	}
}

func (s *search) note(r *state.Record, idPrefix string) {
	if r.IsTombstone() {
		s.tombstone = max(s.tombstone, r.Number)
	}
	for _, t := range r.Transactions {
		if !strings.HasPrefix(t.ID, idPrefix) {
			continue
		}
		outcome := Outcome{Verdict: Committed, Record: r.Number}
		if len(t.Changes) > 0 {
			outcome.Reserved = t.Changes[0].ReserveBelow
		}
		s.found[t.ID] = outcome
	}
}
