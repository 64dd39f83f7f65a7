// Package transport carries a query's traffic between nodes, as Arrow Flight calls
// over the connections of package member. It does not look inside what it carries.
//
//   - DoExchange holds an attempt open on a peer. The attempt ends with the call, so
//     a coordinator that cancels or dies frees everything.
//   - DoGet streams a fragment's rows to one receiver. gRPC's window is the receiver's credit.
//   - DoAction carries a single request and its answer.
//
// Every call ends with a message that says how it went, and a remote error arrives
// as the *sqlerr.Error that it was. A call that ends otherwise has lost its peer.
// A Transport is safe for concurrent use.
package transport

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/grpc"
	"google.golang.org/grpc/keepalive"

	"github.com/shoaldb/shoal/cluster/member"
)

// Handler is what a node does for its peers. A panic in it fails only that call.
type Handler interface {
	// Hold starts an attempt that lasts no longer than ctx. Unless it fails, release is called once, to end it.
	Hold(ctx context.Context, request []byte) (release func() (report []byte), err error)
	// Stream sends the messages that a ticket asks for, and counts their rows.
	Stream(ctx context.Context, ticket []byte, send Sender) (rows int64, err error)
	// Answer answers a request of some kind.
	Answer(ctx context.Context, kind string, request []byte) ([]byte, error)
}

// Sender sends the message that compose appends to an empty buffer.
type Sender func(compose func(buffer []byte) []byte) error

const (
	// streamWindow is the bytes that a sender may be ahead of one receiver.
	streamWindow     = 1 << 20
	connectionWindow = 16 << 20
	socketBuffer     = 256 << 10
	// One message holds at least one row, which may be huge.
	largestMessage = math.MaxInt32
	// warmHandlers goroutines keep their grown stacks between calls. More start when these are busy.
	warmHandlers = 16
	// A caller that has been quiet for pingInterval is pinged, and its calls end if it stays silent.
	pingInterval = 2 * time.Second
)

// Transport is one node's end of all its calls.
type Transport struct {
	members *member.Cluster
	server  *grpc.Server
	running sync.WaitGroup

	mu    sync.Mutex
	links map[member.ID]*link
}

// New returns a transport that can make calls. It takes none until Serve.
func New(members *member.Cluster) *Transport {
	return &Transport{members: members, links: map[member.ID]*link{}, server: grpc.NewServer(
		grpc.InitialWindowSize(streamWindow), grpc.InitialConnWindowSize(connectionWindow),
		grpc.ReadBufferSize(socketBuffer), grpc.WriteBufferSize(socketBuffer),
		grpc.MaxRecvMsgSize(largestMessage), grpc.WaitForHandlers(true), grpc.NumStreamWorkers(warmHandlers),
		grpc.ForceServerCodecV2(bodyCodec),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: pingInterval, Timeout: silenceLimit}),
	)}
}

// Serve starts to pass the peers' calls to handler.
func (t *Transport) Serve(handler Handler) {
	flight.RegisterFlightServiceServer(t.server, &service{handler: handler})
	t.running.Go(func() { _ = t.server.Serve(t.members.Listener()) }) // it fails only by being closed
}

// Close ends all calls, and returns when the handler has.
func (t *Transport) Close() {
	t.mu.Lock()
	links := t.links
	t.links = nil
	t.mu.Unlock()
	for _, l := range links {
		l.close(nil)
	}
	t.server.Stop()
	t.running.Wait()
}
