package simulation_test

import (
	"context"
	"strings"
	"time"

	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/object/objecttest"
)

// distantStore is the store as one host reaches it.
type distantStore struct {
	objecttest.Faulty
	host *host
}

func (h *host) store() object.Store {
	return distantStore{objecttest.Faulty{Store: h.world.store, Decide: h.request, Reply: h.travel}, h}
}

// travel takes half of a round trip, and for as long as the host is frozen.
func (h *host) travel() {
	w := h.world
	time.Sleep(w.trip/2 + w.upTo(w.jitter))
	for {
		w.mu.Lock()
		frozen, changed := h.frozen, w.changed
		w.mu.Unlock()
		if !frozen {
			return
		}
		<-changed
	}
}

func (h *host) request(verb objecttest.Verb, name string) objecttest.Fault {
	if verb == objecttest.Create || verb == objecttest.Write {
		return objecttest.None // a small file is sent when it is committed
	}
	h.travel()
	switch h.mishapOf(verb, name) {
	case fails:
		return objecttest.Fail
	case isUnanswered:
		return objecttest.LoseReply
	case isSlow:
		time.Sleep(h.world.upTo(time.Second))
	}
	return objecttest.None
}

func (h *host) mishapOf(verb objecttest.Verb, name string) mishap {
	return locked(h.world, func() mishap {
		if verb == objecttest.Put && strings.HasPrefix(name, "leases/") {
			h.lease = name
		}
		if h.killed || time.Now().Before(h.storeAwayUntil) {
			return fails
		}
		return h.world.mishap(1)
	})
}

// PutIfAbsent may also fail, and then happen after all.
func (s distantStore) PutIfAbsent(ctx context.Context, name string, data []byte) error {
	h, w := s.host, s.host.world
	w.update(func() {
		h.tries[name]++
		h.doubtful = h.doubtful || h.tries[name] > 4 // so many mishaps in a row are as if the store were away
	})
	if h.mishapOf(objecttest.PutIfAbsent, name) != isLate {
		return s.Faulty.PutIfAbsent(ctx, name, data)
	}
	w.stragglers.Go(func() {
		time.Sleep(w.upTo(4 * w.trip))
		_ = w.store.PutIfAbsent(ctx, name, data) // nobody hears
	})
	return objecttest.ErrInjected
}
