package transport

import (
	"context"
	"net"
	"slices"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/shoaldb/shoal/cluster/member"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// link is the one connection that all calls to a peer share.
type link struct {
	conn  *grpc.ClientConn
	peer  member.Member
	calls atomic.Int32 // changed under Transport.mu
	heard atomic.Bool
	// open ends with the link, and its cause says why.
	open context.Context
	stop context.CancelCauseFunc
}

func (l *link) close(cause error) {
	l.stop(cause)
	_ = l.conn.Close() // it fails only if already closed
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
		l = &link{peer: peer}
		if err := t.connect(l); err != nil {
			return nil, err
		}
		t.forgetDeparted()
		t.links[peer.ID] = l
		t.running.Go(func() { t.watch(l) })
	}
	l.calls.Add(1)
	return l, nil
}

// release drops a link that is down, so that gRPC neither redials a dead node nor backs off from a live one.
func (t *Transport) release(l *link) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if l.calls.Add(-1) == 0 && l.conn.GetState() != connectivity.Ready {
		t.drop(l)
	}
}

func (t *Transport) forgetDeparted() {
	live := t.members.Live()
	for id, l := range t.links {
		if l.calls.Load() == 0 && !slices.ContainsFunc(live, func(peer member.Member) bool { return peer.ID == id }) {
			t.drop(l)
		}
	}
}

func (t *Transport) drop(l *link) {
	delete(t.links, l.peer.ID)
	l.close(nil)
}

func (t *Transport) connect(l *link) (err error) {
	dial := func(ctx context.Context, _ string) (net.Conn, error) {
		conn, err := t.members.Dial(ctx, l.peer)
		if err != nil {
			return nil, err
		}
		return heardConn{conn, &l.heard}, nil
	}
	window := min(streamWindow, allWindows/max(len(t.members.Live()), 1))
	l.conn, err = grpc.NewClient("passthrough:///"+string(l.peer.ID),
		// The dialer's connections are mutual TLS already.
		grpc.WithContextDialer(dial), grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithInitialWindowSize(int32(window)), grpc.WithInitialConnWindowSize(connectionWindow),
		grpc.WithReadBufferSize(readBuffer), grpc.WithWriteBufferSize(writeBuffer),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(largestMessage), grpc.ForceCodecV2(codec{})), grpc.WithDisableRetry(),
	)
	if err == nil {
		l.open, l.stop = context.WithCancelCause(context.Background())
	}
	return err
}
