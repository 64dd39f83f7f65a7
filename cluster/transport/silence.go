package transport

import (
	"fmt"
	"net"
	"sync/atomic"
	"time"
)

// A peer that is frozen or cut off closes nothing, and gossip may take half a minute to agree
// on it. So a link with calls has a failure detector of its own. gRPC's own pings are at least 10 s apart.
const (
	silenceLimit = 5 * time.Second
	// Silence is counted in ticks, so that a pause of this process is not blamed on the peer.
	tick = 500 * time.Millisecond
	// pingAfter is how long a peer may be quiet before it is pinged.
	pingAfter = 2 * tick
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
		silence += tick
		if l.heard.Swap(false) || l.calls.Load() == 0 {
			silence = 0
		}
		if silence == pingAfter {
			t.running.Go(l.ping)
		}
	}
	t.members.Suspect(l.peer, errSilent)
	l.close(errSilent)
}

// ping calls a method that no node has. The refusal shows that the peer is alive, whatever its version.
func (l *link) ping() { _ = l.conn.Invoke(l.open, fullName("Ping"), encodedValue{}, new(incoming)) }
