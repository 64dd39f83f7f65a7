package transport

import (
	"context"
	"net"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/grpc"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"

	"github.com/shoaldb/shoal/cluster/member"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// link is the one connection that all calls to a peer share.
type link struct {
	flight.FlightServiceClient
	conn  *grpc.ClientConn
	peer  member.ID
	calls int // guarded by Transport.mu
}

// acquire returns the link to a peer, to be released when the call ends.
func (t *Transport) acquire(peer member.Member) (*link, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.links == nil {
		return nil, sqlerr.New(sqlerr.SystemError, "node %q is shutting down", t.members.Self().Name)
	}
	l := t.links[peer.ID]
	if l == nil {
		conn, err := t.connect(peer)
		if err != nil {
			return nil, err
		}
		t.forgetDeparted()
		l = &link{FlightServiceClient: flight.NewFlightServiceClient(conn), conn: conn, peer: peer.ID}
		t.links[peer.ID] = l
	}
	l.calls++
	return l, nil
}

// release drops a link that is down, so that gRPC neither redials a dead node nor backs off from a live one.
func (t *Transport) release(l *link) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if l.calls--; l.calls == 0 && l.conn.GetState() != connectivity.Ready {
		t.drop(l)
	}
}

func (t *Transport) forgetDeparted() {
	live := t.members.Live()
	for id, l := range t.links {
		if l.calls == 0 && !slices.ContainsFunc(live, func(peer member.Member) bool { return peer.ID == id }) {
			t.drop(l)
		}
	}
}

func (t *Transport) drop(l *link) {
	delete(t.links, l.peer)
	_ = l.conn.Close()
}

func (t *Transport) connect(peer member.Member) (*grpc.ClientConn, error) {
	return grpc.NewClient("passthrough:///"+string(peer.ID),
		// The dialer's connections are mutual TLS already.
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return t.members.Dial(ctx, peer) }),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithInitialWindowSize(streamWindow), grpc.WithInitialConnWindowSize(connectionWindow),
		grpc.WithReadBufferSize(socketBuffer), grpc.WithWriteBufferSize(socketBuffer),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(largestMessage)), grpc.WithDisableRetry(),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: pingInterval, Timeout: pingTimeout}),
	)
}
