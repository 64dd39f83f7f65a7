package txn

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/commitlog"
	"github.com/shoaldb/shoal/storage/envelope"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/state"
)

const (
	// bucketSurveyInterval is the least time between two surveys of a bucket.
	bucketSurveyInterval = time.Second
	// After a survey of a directory that took 10 ms, the next waits for surveyRest times 10 ms.
	// Clean-up changes the log's folder for minutes on end, and a listing reads all of it.
	surveyRest = 10
	// clockGrain is the most by which two changes to a folder may differ and still be given one time.
	clockGrain = 20 * time.Millisecond

	parallelLeaseReads = 16
)

// lossWatch is what a manager remembers of its searches for lost records. Shoal deletes no record, but something
// else may. To a node that has not read it yet, the gap looks like the end of the log, so other objects are asked whether it is.
type lossWatch struct {
	// found is set while the last search has found a loss.
	found atomic.Bool
	// cleared is a time of the log folder's last change, in Unix nanoseconds, at which nothing was lost.
	cleared atomic.Int64
	// nextSurvey is the earliest time for the next survey, or nil.
	nextSurvey atomic.Pointer[time.Time]
}

func (w *lossWatch) isSurveyDue() bool {
	next := w.nextSurvey.Load()
	return next == nil || time.Now().After(*next)
}

// occasion says how many requests to a bucket a search is worth.
type occasion int

const (
	beforeReading occasion = iota // none
	whileIdle                     // one
	beforeWriting                 // one, or a survey if that is due
	whileWriting                  // back to back: none to wait for, but a survey in the background if that is due
)

// checkEnd fails with XX001 if the store shows that the record of s, or the one after it, has been lost.
func (m *Manager) checkEnd(ctx context.Context, s *state.Snapshot, why occasion) (err error) {
	changed, isDirectory := m.log.Changed()
	switch {
	case m.loss.found.Load():
		err = m.survey(ctx, s, true)
		if err == nil {
			m.loss.found.Store(false)
		}
	case isDirectory:
		err = m.checkDirectory(ctx, s, changed)
	case why == beforeWriting && m.loss.isSurveyDue():
		m.loss.nextSurvey.Store(new(time.Now().Add(bucketSurveyInterval)))
		err = m.survey(ctx, s, false)
	case why == whileWriting && m.loss.isSurveyDue():
		m.loss.nextSurvey.Store(new(time.Now().Add(bucketSurveyInterval)))
		m.inBackground("searching for lost records", func(ctx context.Context) error { return m.noteLoss(m.survey(ctx, s, false)) })
	case why == whileIdle || why == beforeWriting:
		err = m.log.CheckEnd(ctx, s.Number)
	}
	return m.noteLoss(err)
}

func (m *Manager) noteLoss(err error) error {
	if sqlerr.Is(err, sqlerr.DataCorrupted) {
		m.loss.found.Store(true)
	}
	return err
}

// checkDirectory surveys the store only if the log's folder has changed since the record of s came, and not by gaining the next.
func (m *Manager) checkDirectory(ctx context.Context, s *state.Snapshot, changed time.Time) error {
	if changed.UnixNano() == m.loss.cleared.Load() {
		return nil
	}
	start := time.Now()
	// Changes within one grain of the clock have one time, so the times alone could hide a few records.
	if goesOn, err := m.log.CheckNear(ctx, s.Number); goesOn || err != nil {
		return err
	}
	if written, exists := m.store.Changed(commitlog.Name(s.Number)); !exists || written.Before(changed) {
		if exists && !m.loss.isSurveyDue() {
			return nil
		}
		m.loss.nextSurvey.Store(new(start.Add(storeTimeout))) // so that statements do not all join in
		err := m.survey(ctx, s, true)
		if err != nil {
			m.loss.nextSurvey.Store(nil)
			return err
		}
		m.loss.nextSurvey.Store(new(time.Now().Add(surveyRest * time.Since(start))))
	}
	if start.Sub(changed) > clockGrain {
		m.loss.cleared.Store(changed.UnixNano())
	}
	return nil
}

// survey is the full search for a lost record. The record of s must exist. So must the next one, if any
// record, checkpoint or lease, or with withFiles any file, comes from a later snapshot.
func (m *Manager) survey(ctx context.Context, s *state.Snapshot, withFiles bool) error {
	searches := []func() (witness string, _ error){
		func() (string, error) { return "", m.log.CheckEnd(ctx, s.Number) },
		func() (string, error) { return "", m.checkOwnRecord(ctx, s) },
		func() (string, error) { return m.checkpointAfter(ctx, s) },
		func() (string, error) { return m.leaseAfter(ctx, s) },
	}
	if withFiles {
		searches = append(searches, func() (string, error) { return block.FileAfter(ctx, m.store, s.Generation()) })
	}
	errs := make([]error, len(searches))
	var running sync.WaitGroup
	for i, search := range searches {
		running.Go(func() {
			witness, err := search()
			if witness != "" && err == nil {
				_, err = m.log.Require(ctx, s.Number+1, witness)
			}
			errs[i] = err
		})
	}
	running.Wait()
	return cmp.Or(errs...)
}

// checkOwnRecord fails if the record of s has been replaced: it was lost, and a node that had never seen it reused its number.
func (m *Manager) checkOwnRecord(ctx context.Context, s *state.Snapshot) error {
	r, err := m.log.Read(ctx, s.Number)
	if r != nil && !r.IsTombstone() && !r.Time.Equal(s.Time) {
		return envelope.Damaged(commitlog.Name(s.Number), "It is not the record that this node read under that number, which was lost.")
	}
	return err
}

func (m *Manager) checkpointAfter(ctx context.Context, s *state.Snapshot) (string, error) {
	later, err := m.log.Checkpoints(ctx, s.Number)
	if len(later) == 0 {
		return "", err
	}
	return commitlog.CheckpointName(later[0].Number), nil
}

// leaseAfter counts expired leases too, and passes over those that are damaged or of a newer form.
// Having read them, it also heeds any request for a pause.
func (m *Manager) leaseAfter(ctx context.Context, s *state.Snapshot) (string, error) {
	start := time.Now()
	listed, err := m.store.List(ctx, leaseFolder, "")
	if err != nil {
		return "", err
	}
	trip := time.Since(start)
	later := make([]string, len(listed))
	mayPause := m.Head() != nil // not while starting
	var reads errgroup.Group
	reads.SetLimit(parallelLeaseReads)
	for i, info := range listed {
		reads.Go(func() error {
			l, err := m.readLease(ctx, info.Name)
			if errors.Is(err, object.ErrNotFound) || sqlerr.Is(err, sqlerr.DataCorrupted) || sqlerr.Is(err, sqlerr.FeatureNotSupported) {
				return nil
			} else if err != nil {
				return err
			}
			if max(l.Oldest, l.Temp) > s.Number {
				later[i] = info.Name
			}
			if mayPause && info.Name != m.lease.name {
				m.considerPause(l.Outrun, trip)
			}
			return nil
		})
	}
	err = reads.Wait()
	return cmp.Or(later...), err
}
