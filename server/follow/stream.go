package follow

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pglogrepl"

	"github.com/shoaldb/shoal/server/follow/mirror"
	"github.com/shoaldb/shoal/server/follow/source"
	"github.com/shoaldb/shoal/sql/catalog"
)

const (
	// Changes are gathered for gatherTime after each commit, or for backlogGatherTime if they are older than backlogAge.
	gatherTime, backlogGatherTime, backlogAge = 200 * time.Millisecond, time.Second, 3 * time.Second
	// idleCommit is how often a position is stored and confirmed while the source writes only what is not published.
	idleCommit = 5 * time.Second
	// The changes in memory are written once they take this share of the node's, within these bounds.
	pendingShare, minPending, maxPending = 16, 1 << 20, 64 << 20
)

// streamer is an applier that is reading the source's changes.
type streamer struct {
	*applier
	stream    *source.Stream
	relations map[uint32]*relation
	// Every transaction before position has been read, and asOf is the source's time there.
	position catalog.LSN
	asOf     time.Time
	// current is where the transaction that is being read commits, or 0 between two.
	current catalog.LSN
	// checked is the position at which the catalog was last known to be the mirror's. described is set if a table has been described since.
	checked   catalog.LSN
	described bool
	// unchecked has the transactions that have been read since the last look at the catalog.
	unchecked []uint32
	// pauseAt, unless 0, is where to wait for a verifier.
	pauseAt     catalog.LSN
	committedAt time.Time
	// last is the newest message, and urgent is set if the source is waiting to be confirmed.
	last   source.Message
	urgent bool
}

// relation is the source's last description of a table. One comes before the first change after any DDL.
type relation struct {
	*pglogrepl.RelationMessage
	// layout is nil until a change needs it. unknown is set once the catalog has been searched for the table in vain.
	layout  *layout
	unknown bool
}

func (a *applier) follow() error {
	progress := a.sub.Progress
	stream, err := a.database.Stream(a.ctx, a.options.Slot, a.options.Publications, progress.Applied)
	if err != nil {
		return err
	}
	defer stream.Close()
	s := &streamer{applier: a, stream: stream, relations: map[uint32]*relation{}, position: progress.Applied, asOf: progress.AsOf, committedAt: time.Now()}
	if time.Now().Before(a.options.PauseUntil) {
		s.pauseAt = a.options.PauseAt
	}
	for _, table := range a.mirror.Tables() {
		a.hold = max(a.hold, table.CopiedAt)
	}
	ticker := time.NewTicker(gatherTime / 4)
	defer ticker.Stop()
	for err == nil {
		select {
		case m, open := <-stream.Messages:
			if !open {
				return stream.Err()
			}
			err, s.last = s.take(m), m
			stream.Done(m)
		case <-ticker.C:
			s.showReceived()
		}
		if err == nil && s.current == 0 {
			err = s.betweenTransactions()
		}
	}
	return err
}

func (s *streamer) showReceived() {
	if s.last.SentAt.IsZero() {
		return
	}
	s.report(func(status *catalog.SubscriptionStatus) {
		status.Received, status.SentAt, status.ReceivedAt = max(status.Received, s.position, s.last.Position), s.last.SentAt, time.Now()
	})
	s.last = source.Message{}
}

func (s *streamer) take(m source.Message) error {
	switch change := m.Message.(type) {
	case nil:
		s.urgent = s.urgent || m.Urgent
		if s.current != 0 || m.Position < s.position {
			return nil
		} else if err := s.pauseBefore(m.Position); err != nil {
			return err
		}
		s.position, s.asOf = m.Position, m.SentAt
	case *pglogrepl.BeginMessage:
		if err := s.pauseBefore(catalog.LSN(change.FinalLSN)); err != nil {
			return err
		}
		s.current, s.unchecked = catalog.LSN(change.FinalLSN), append(s.unchecked, change.Xid)
	case *pglogrepl.CommitMessage:
		s.current, s.position, s.asOf = 0, catalog.LSN(change.TransactionEndLSN), change.CommitTime
	case *pglogrepl.RelationMessage:
		s.relations[change.RelationID], s.described = &relation{RelationMessage: change}, true
	case *pglogrepl.InsertMessage:
		return s.change(change.RelationID, nil, rowOf(change.Tuple))
	case *pglogrepl.DeleteMessage:
		return s.change(change.RelationID, rowOf(change.OldTuple), nil)
	case *pglogrepl.UpdateMessage:
		old, next := rowOf(change.OldTuple), rowOf(change.NewTuple)
		if old == nil { // its identity has not changed
			old = next
		}
		return s.change(change.RelationID, old, next)
	case *pglogrepl.TruncateMessage:
		return s.truncate(change.RelationIDs)
	}
	return nil
}

// table returns nil if the transaction's changes to a table are not wanted: its copy has them, or it has since been dropped.
func (s *streamer) table(oid uint32) (*mirror.Object, error) {
	if r := s.relations[oid]; s.mirror.Table(oid) == nil && !r.unknown {
		r.unknown = true
		if err := s.reconcile(); err != nil {
			return nil, err
		}
		// If it was a partition, its table lacks rows until the stream has passed its end.
		version, err := s.conn.Version(s.ctx)
		if err != nil {
			return nil, err
		}
		s.hold = max(s.hold, version.Position)
	}
	if table := s.mirror.Table(oid); table != nil && table.CopiedAt <= s.current {
		return table, nil
	}
	return nil, nil
}

func (s *streamer) truncate(oids []uint32) error {
	for _, oid := range oids {
		table, err := s.table(oid)
		if table != nil {
			delete(s.pending, oid)
			s.mirror.SetTruncated(table)
			s.dirty, err = true, s.target.Truncate(table.ID)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var errUnknownColumns = errors.New("a change has columns that the catalog no longer tells of")

func (s *streamer) change(oid uint32, old, next row) error {
	table, err := s.table(oid)
	if table == nil {
		return err
	}
	r := s.relations[oid]
	if r.layout == nil {
		r.layout = r.layoutIn(table, s.current)
	}
	b := s.pending[oid]
	switch {
	case r.layout == nil && !s.described:
		return s.doubt(table, errUnknownColumns)
	case r.layout == nil, b != nil && !b.equal(r.layout):
		if err := s.flush(); err != nil { // which looks at the catalog, and may copy the table
			return err
		}
		return s.change(oid, old, next)
	case b == nil:
		b = newBuffer(r.layout)
		s.pending[oid] = b
	}
	s.Changes.Add(1)
	s.dirty, s.pendingBytes = true, s.pendingBytes+old.size()+next.size()
	if err := b.change(old, next); err != nil {
		return s.doubt(table, err)
	} else if s.pendingBytes > s.pendingLimit {
		return s.flush()
	}
	return nil
}

// layoutIn returns nil if it cannot be told which of a table's columns the relation's are.
func (r *relation) layoutIn(table *mirror.Object, at catalog.LSN) *layout {
	const fullIdentity, inIdentity = 'f', 1
	l, types, modifiers := &layout{full: r.ReplicaIdentity == fullIdentity}, []uint32{}, []int32{}
	for place, c := range r.Columns {
		types, modifiers = append(types, c.DataType), append(modifiers, c.TypeModifier)
		if c.Flags&inIdentity != 0 {
			l.identity = append(l.identity, place)
		}
	}
	numbers, found := table.Fit(types, modifiers, at)
	if !found {
		return nil
	}
	l.numbers = numbers
	return l
}

func (s *streamer) reconcile() error {
	if err := s.conn.AwaitVisible(s.ctx, s.unchecked); err != nil {
		return err
	}
	s.checked, s.described, s.unchecked = s.position, false, s.unchecked[:0]
	return s.applier.reconcile()
}

// checkDue reports whether to look at the catalog. DDL that no change follows sends no description, and only moves the position.
// It may do even that just before it becomes visible, so a position that stands still is looked at again too.
func (s *streamer) checkDue() bool {
	rested := time.Since(s.checkedAt)
	return s.described || rested >= longestRest || s.checked != s.position && rested >= max(restShare*s.checkCost, gatherTime/2)
}

// flush writes the pending changes in the open transaction.
func (s *streamer) flush() error {
	if s.checkDue() {
		if err := s.reconcile(); err != nil {
			return err
		}
	}
	for _, oid := range slices.Sorted(maps.Keys(s.pending)) {
		err := s.write(oid)
		if refused(err) { // perhaps for a new label of an enum, of which the stream says nothing
			err = s.reconcile()
			if err != nil {
				return err
			}
			err = s.write(oid)
		}
		if refused(err) {
			err = s.doubt(s.mirror.Table(oid), err)
		}
		if err != nil {
			return err
		}
	}
	clear(s.pending)
	s.pendingBytes = 0
	return nil
}

func refused(err error) bool { return errors.Is(err, errDiverged) || mirror.IsRefusal(err) }

func (s *streamer) write(oid uint32) error {
	table, b := s.mirror.Table(oid), s.pending[oid]
	if table == nil || b == nil {
		return nil
	}
	return s.target.Try(func() error { return write(s.target.Applier, table, b) })
}

func (s *streamer) betweenTransactions() error {
	if s.position < s.hold {
		return nil
	}
	waited, gather := time.Since(s.committedAt), gatherTime
	if len(s.stream.Messages) > 0 && time.Since(s.asOf) > backlogAge {
		gather = backlogGatherTime
	}
	switch unconfirmed := s.position > s.sub.Progress.Applied; {
	case s.dirty && waited >= gather, unconfirmed && (waited >= idleCommit || s.urgent):
		return s.settle()
	case s.dirty:
		return nil
	case s.checkDue():
		return s.reconcile()
	case s.checked == s.position:
		s.showApplied()
	}
	return nil
}

// settle commits, unless the catalog turns out to have changed, so that the stream must go further first.
func (s *streamer) settle() error {
	if err := s.flush(); err != nil || s.position < s.hold {
		return err
	}
	doubted := s.mirror.DoubtRewritten()
	if doubted {
		return s.copyAgain()
	} else if err := s.mirror.Constrain(s.target); err != nil {
		return err
	}
	progress := s.sub.Progress
	progress.Applied, progress.AsOf, progress.Ready, progress.Refreshed = s.position, s.asOf.UTC(), true, s.options.Refreshed
	advanced := progress.Applied > s.sub.Progress.Applied
	if err := s.commit(s.target, progress); err != nil {
		return err
	}
	s.stream.Confirm(s.position)
	s.dirty, s.urgent, s.committedAt = false, false, time.Now()
	if advanced || s.copied {
		s.showApplied()
	}
	return nil
}

// showApplied shows no position whose DDL may have yet to be noticed, so that whoever waits for one finds all that came before it.
func (s *streamer) showApplied() {
	s.succeeded, s.copied = true, false
	s.report(func(status *catalog.SubscriptionStatus) {
		status.State, status.Applied, status.AsOf, status.Error = catalog.Streaming, max(status.Applied, s.checked), s.asOf, ""
	})
}

// pauseBefore is told that nothing else commits before a position. If a verifier is waiting for one on the way, it commits just there.
func (s *streamer) pauseBefore(next catalog.LSN) error {
	if s.pauseAt == 0 || next < s.pauseAt {
		return nil
	}
	s.position, s.pauseAt, s.described = max(s.position, s.pauseAt), 0, true
	if err := s.settle(); err != nil || s.position < s.hold {
		return err
	}
	s.showApplied()
	sleep(s.ctx, time.Until(s.options.PauseUntil))
	return context.Cause(s.ctx)
}
