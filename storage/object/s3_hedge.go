package object

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
)

const (
	// A read is slow once it has waited hedgeFactor times the mean.
	hedgeFactor = 4
	// Each read earns hedgeShare of a hedge, and up to hedgeBurst are saved, so that hedging cannot swamp a store that is slow for everyone.
	hedgeShare = 0.05
	hedgeBurst = 10
)

// hedger sends a read a second time if its response is slow to start, and takes whichever answers first:
// the hedged requests of Dean and Barroso's "The Tail at Scale". Writes and listings are sent once.
type hedger struct {
	next     s3.HTTPClient
	earliest time.Duration
	sent     *atomic.Int64

	mu     sync.Mutex
	mean   time.Duration // a moving average of the time to a response's first byte
	budget float64
}

func (h *hedger) Do(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet || request.URL.Query().Has("list-type") {
		return h.next.Do(request)
	}
	type outcome struct {
		response *http.Response
		err      error
	}
	// Both copies end when the winner's body is closed. The loser closes its own response.
	ctx, cancel := context.WithCancel(request.Context())
	first, decided := make(chan outcome, 1), new(atomic.Bool)
	send := func(duplicate *http.Request) {
		response, err := h.next.Do(duplicate)
		if !decided.Swap(true) {
			first <- outcome{response, err}
		} else if err == nil {
			_ = response.Body.Close()
		}
	}
	start, slow := time.Now(), time.NewTimer(h.delay())
	defer slow.Stop()
	go send(request.Clone(ctx))
	for {
		select {
		case <-slow.C:
			if h.spend() {
				go send(request.Clone(ctx))
			}
		case won := <-first:
			if won.err != nil {
				cancel()
				return nil, won.err
			}
			h.observe(time.Since(start))
			won.response.Body = afterClose{won.response.Body, cancel}
			return won.response, nil
		}
	}
}

func (h *hedger) delay() time.Duration {
	h.mu.Lock()
	defer h.mu.Unlock()
	return max(h.earliest, hedgeFactor*h.mean)
}

func (h *hedger) observe(latency time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.mean += (latency - h.mean) / 16
	h.budget = min(h.budget+hedgeShare, hedgeBurst)
}

// spend takes one hedge from the budget, if it has one.
func (h *hedger) spend() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.budget < 1 {
		return false
	}
	h.budget--
	h.sent.Add(1)
	return true
}
