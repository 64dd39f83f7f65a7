package transport

import (
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
)

// A peer that is frozen or cut off closes nothing, and gossip may take half a minute to agree
// on it. So a link that has calls listens for itself. gRPC's own pings are at least 10 s apart.
const (
	silenceLimit = 5 * time.Second
	// Silence is counted in ticks, so that a pause of this process is not blamed on the peer.
	tick = 500 * time.Millisecond
	// promptAfter is how long a peer may be quiet before it is made to say something.
	promptAfter = 2 * tick
)

var errSilent = fmt.Errorf("it has been silent for %v", silenceLimit)

// heardConn notes that bytes have arrived.
type heardConn struct {
	net.Conn
	heard *atomic.Bool
}

func (c heardConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if n > 0 {
		c.heard.Store(true)
	}
	return n, err
}

// watch breaks a link whose peer stays silent while calls wait for it. It returns when the link is closed.
func (t *Transport) watch(l *link) {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for silence := time.Duration(0); silence < silenceLimit; {
		select {
		case <-l.open.Done():
			return
		case <-ticker.C:
		}
		if silence += tick; l.heard.Swap(false) || l.calls.Load() == 0 {
			silence = 0
		}
		if silence == promptAfter {
			t.running.Go(l.prompt)
		}
	}
	t.members.Doubt(l.peer, errSilent)
	l.close(errSilent)
}

// prompt makes a call that the peer refuses at once, which is all the answer that is needed.
func (l *link) prompt() { _, _ = l.GetSchema(l.open, &flight.FlightDescriptor{}) }
