package simulation_test

import (
	"context"
	"time"
)

// mishap is what befalls one request or message.
type mishap int

const (
	none         mishap = iota
	fails               // without effect
	isUnanswered        // it has its effect, and fails
	isSlow              // it takes up to a second to arrive
	isLate              // it fails, and has its effect afterwards
	kindsOfMishap
)

// mishap returns none but for a share of the weather's mishaps. It needs the world's lock.
func (w *world) mishap(share float64) mishap {
	if w.luck.Float64() >= w.mishaps*share {
		return none
	}
	return mishap(1 + w.luck.IntN(int(kindsOfMishap)-1))
}

// reaches reports whether a message can pass now. It needs the world's lock.
func (h *host) reaches(to *host) bool {
	w := h.world
	sameSide := h == w.outside || to == w.outside || w.sides>>(h.place%64)&1 == w.sides>>(to.place%64)&1
	return sameSide && !h.frozen && !to.frozen
}

// change starts or ends a fault, and wakes whatever waits for that.
func (w *world) change(f func()) {
	w.update(func() {
		f()
		close(w.changed)
		w.changed = make(chan struct{})
	})
}

// strike inflicts one fault, more often than not on the leader.
func (w *world) strike() {
	h := w.host(w.intN(len(w.hosts)))
	if w.intN(3) > 0 {
		h = w.leaderKnownTo(h)
	}
	period := w.upTo(8 * time.Second)
	switch w.intN(9) {
	case 0, 1:
		w.kill(h)
	case 2, 3:
		w.freeze(h, period)
	case 4:
		w.freeze(h, period)
		w.expire(h)
	case 5:
		w.change(func() { h.storeAwayUntil, h.doubtful = time.Now().Add(period), true })
	case 6:
		w.change(func() { w.sides = 1 << (h.place % 64) })
	case 7:
		w.change(func() { w.sides = w.luck.Uint64() })
	default:
		w.change(func() { w.sides = 0 })
	}
}

// leaderKnownTo returns h itself if the leader has been killed.
func (w *world) leaderKnownTo(h *host) *host {
	leader := h.Engine().Transactions.Head().Term.Node
	for place := range w.hosts {
		if other := w.host(place); string(other.ID()) == leader {
			return other
		}
	}
	return h
}

// kill is kill -9, after which another node starts under the same name.
func (w *world) kill(h *host) {
	w.change(func() {
		h.killed, h.frozen = true, false
		w.sockets.abortAll(h)
	})
	w.stragglers.Go(func() { _ = h.Close() }) // nothing that it tries has any effect
	w.dropLease(h)
	w.start(h.place)
}

func (w *world) freeze(h *host, period time.Duration) {
	w.change(func() { h.frozen = true })
	w.stragglers.Go(func() {
		time.Sleep(period)
		w.change(func() { h.frozen = false })
	})
}

// expire takes a node's lease while it runs, so that clean-up may delete what it is reading.
func (w *world) expire(h *host) {
	w.update(func() { h.doubtful, w.expired = true, true })
	w.dropLease(h)
}

// dropLease does at once what clean-up does to a lease that has not been renewed for long.
func (w *world) dropLease(h *host) {
	_ = w.store.Delete(context.Background(), locked(w, func() string { return h.lease })) // it cannot fail
}

// heal ends all faults.
func (w *world) heal() {
	w.change(func() {
		w.mishaps, w.sides = 0, 0
		for _, h := range w.hosts {
			h.frozen, h.storeAwayUntil = false, time.Time{}
		}
	})
}
