package session

import (
	"cmp"
	"math"

	"github.com/shoaldb/shoal/server/engine"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// position is where a portal stands among its rows.
type position struct {
	// passed counts the rows up to and including the current one. With pastEnd there is no current one.
	passed  int64
	pastEnd bool
	// kept is nil until rows are set aside. A cursor that scrolls keeps all that its query has given.
	kept *engine.Spool
}

const allRows = math.MaxInt64

var errOnlyForward = sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "cursor can only scan forward").
	WithHint("Declare it with SCROLL option to enable backward scan.")

func (p *portal) scrolls() bool { return p.Statement.Cursor != nil && p.Statement.Cursor.Scroll }

func (p *portal) spool() *engine.Spool {
	if p.kept == nil {
		p.kept = p.NewSpool(p.Statement.Cursor.Columns)
	}
	return p.kept
}

// current returns the number of the current row, from 1. Past the end it is one more than the last row's.
func (p position) current() int64 { return p.passed + int64(vector.Bit(p.pastEnd)) }

// move carries out a FETCH or a MOVE, and returns how many rows it has taken.
func (s *Session) move(p *portal, fetch *statement.Fetch, emit engine.Sink) (_ int64, err error) {
	step := func(count int64, emit engine.Sink) (int64, error) {
		if count < 0 {
			return p.backward(-count, emit)
		}
		return s.forward(p, engine.InBlock, count, emit)
	}
	// The cursor goes so far without taking rows, and then so far taking them.
	skip, take, sign := int64(0), fetch.Count, int64(cmp.Compare(fetch.Count, 0))
	switch onRow := p.passed > 0 && !p.pastEnd; {
	case fetch.Motion == statement.Absolute && fetch.Count >= 0:
		skip, take = fetch.Count-sign-p.current(), sign
	case fetch.Motion == statement.Absolute:
		_, err = step(allRows, engine.Discard)
		skip, take = fetch.Count+1, -1
	case fetch.Count == 0 && (fetch.Move || !onRow):
		return int64(vector.Bit(onRow)), nil
	case fetch.Count == 0:
		skip, take = -1, 1
	case fetch.Motion == statement.Relative:
		skip, take = fetch.Count-sign, sign
	}
	if skip != 0 && err == nil {
		_, err = step(skip, engine.Discard)
	}
	if take == 0 || err != nil {
		return 0, err
	}
	return step(take, emit)
}

// forward passes on up to limit of the rows after the current one.
func (s *Session) forward(p *portal, place engine.Place, limit int64, emit engine.Sink) (count int64, err error) {
	if p.scrolls() {
		count, err = s.forwardKeeping(p, limit, emit)
	} else {
		count, err = s.take(p, place, limit, emit)
	}
	p.passed, p.pastEnd = p.passed+count, count < limit
	return count, err
}

func (s *Session) forwardKeeping(p *portal, limit int64, emit engine.Sink) (count int64, err error) {
	kept := p.spool()
	for count < limit && err == nil {
		from := p.passed + count
		if from == kept.Len() {
			// The rest of the query's batch is kept too, or a client that takes one row at a time would leave a chunk for each.
			_, err = s.take(p, engine.InBlock, min(limit-count, vector.BatchSize), kept.Append)
			if err == nil {
				_, err = p.rows.take(p.rows.unread(), kept.Append)
			}
		}
		rows := min(limit-count, kept.Len()-from)
		if rows == 0 || err != nil {
			break
		}
		count, err = count+rows, kept.Read(from, from+rows, false, emit)
	}
	return count, err
}

// backward passes on up to limit of the rows before the current one, the nearest first.
func (p *portal) backward(limit int64, emit engine.Sink) (int64, error) {
	if !p.scrolls() {
		return 0, errOnlyForward
	}
	before := max(p.current()-1, 0)
	count := min(limit, before)
	p.passed, p.pastEnd = max(p.current()-limit, 0), false
	return count, p.spool().Read(before-count, before, true, emit)
}
