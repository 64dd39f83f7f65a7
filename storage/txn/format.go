package txn

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/envelope"
	"github.com/shoaldb/shoal/storage/state"
)

// upgradeInterval is how often a node looks whether the processes that keep the format down have gone.
const upgradeInterval = 5 * time.Second

// Format returns the store's format, as far as this node has read the log.
func (m *Manager) Format() int { return m.Head().Format }

// Format returns the store's format as of the transaction's snapshot. It may store nothing of a later one.
func (t *Txn) Format() int { return t.base.Format }

// RequireFormat fails with 55000 unless the transaction may store something of a format. what names that: "a generated column".
func (t *Txn) RequireFormat(format int, what string) error {
	if t.Format() >= format {
		return nil
	}
	err := sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "%s needs store format %d, and the store is in format %d", what, format, t.Format())
	outdated := t.manager.outdated.Load()
	switch {
	case t.manager.Format() >= format:
		return err.WithDetail("The format has risen since the transaction's snapshot.").WithHint("Run the transaction again.")
	case outdated == nil || len(*outdated) == 0:
		return err.WithDetail("This node has not been able to raise the format yet.").WithHint("Check that it can write to the store.")
	default:
		return err.WithDetail("These run an older version of Shoal, which could not read it: %s.", strings.Join(*outdated, ", ")).
			WithHint("Upgrade or stop them, and the format rises by itself. One that was killed counts until its lease expires, within %v.", longestLease)
	}
}

// UpgradeFormat raises the store to the newest format, unless a process that cannot read that has a lease.
//
// The leases only spare running processes. Safety rests on the log: the record that raises the format is itself
// in the new one, so an older process that starts meanwhile cannot read it, and so can never write the next.
func (m *Manager) UpgradeFormat(ctx context.Context) error {
	s, err := m.Latest(ctx)
	if err != nil || s.Format >= envelope.NewestFormat {
		return err
	}
	leases, err := m.liveLeases(ctx)
	if err != nil {
		return err
	}
	var outdated []string
	for name, l := range leases {
		if formatOfLease(name) < envelope.NewestFormat {
			outdated = append(outdated, cmp.Or(l.Holder, name))
		}
	}
	slices.Sort(outdated)
	m.outdated.Store(new(slices.Compact(outdated)))
	if len(outdated) > 0 {
		return nil
	}
	_, err = m.Propose(ctx, "raise the format", state.Proposal{Changes: []state.Change{{Format: envelope.NewestFormat}}})
	if err != nil {
		return err
	}
	return m.log.RaiseMarker(ctx, envelope.NewestFormat)
}

// KeepUpgrading calls UpgradeFormat now, and then in the background until the format is the newest.
// A store that cannot be written to can still be read, so failures are only logged.
func (m *Manager) KeepUpgrading(ctx context.Context, logger *slog.Logger) {
	if m.Format() >= envelope.NewestFormat {
		return
	}
	failing := false
	try := func(ctx context.Context) (done bool) {
		ctx, cancel := context.WithTimeout(ctx, shortestLease)
		defer cancel()
		err := m.UpgradeFormat(ctx)
		if err != nil && !failing && m.alive.Err() == nil {
			logger.Warn("cannot raise the store's format", "error", err)
		}
		failing, done = err != nil, m.Format() >= envelope.NewestFormat
		if done {
			logger.Info("the store's format has risen", "format", m.Format())
		}
		return done
	}
	done := try(ctx)
	m.background.Go(func() {
		for !done {
			select {
			case <-m.alive.Done():
				return
			case <-time.After(upgradeInterval):
				done = try(m.alive)
			}
		}
	})
}
