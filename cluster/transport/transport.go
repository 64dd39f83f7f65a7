// Package transport makes typed gRPC calls between nodes, over the connections of package member.
//
// A package declares each of its calls once, as a variable of one of three kinds:
//
//   - A [Method] is a request and its reply.
//   - A [Stream] is a request, any number of batches, and a reply. HTTP/2's flow control is the back-pressure.
//   - A [Task] runs on a peer for as long as its call is open, so a caller that cancels or dies frees everything.
//
// For example:
//
//	var isCompacting = transport.Method[catalog.ID, bool]{Name: "upkeep.IsCompacting"}
//
//	isCompacting.Handle(t, service.isCompacting)         // on every node, before t.Serve
//	busy, err := isCompacting.Call(ctx, t, peer, table)
//
// Requests and replies are plain Go values, and travel as MessagePack: exported fields are matched
// by name, unknown ones are ignored, times arrive in UTC, and interfaces cannot be sent.
//
// A handler's error arrives as the *sqlerr.Error that it was, and a panic fails only its call. A peer
// whose version lacks the method answers 0A000 at once, having done nothing. After an error for which
// IsLost holds, the handler may or may not have run. No call is retried. A Transport is safe for concurrent use.
package transport

import (
	"math"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/keepalive"

	"github.com/shoaldb/shoal/cluster/member"
)

// None is the request or reply of a call that needs none.
type None struct{}

const serviceName = "shoal.Peer"

func fullName(method string) string { return "/" + serviceName + "/" + method }

const (
	// streamWindow is the bytes that a sender may be ahead of one receiver. In a large
	// cluster it is less, so that a stream from every peer holds no more than allWindows.
	streamWindow     = 1 << 20
	allWindows       = 16 << 20
	connectionWindow = 16 << 20
	// Each connection has a read buffer, which need hold only a record of TLS. Write buffers are pooled.
	readBuffer  = 32 << 10
	writeBuffer = 256 << 10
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
	// service gains a method with each Handle, and local has those that this node may call on itself. Serve fixes both.
	service grpc.ServiceDesc
	local   map[string]any
	serving bool

	mu    sync.Mutex
	links map[member.ID]*link
}

// New returns a transport that can make calls. It takes none until Serve.
func New(members *member.Cluster) *Transport {
	t := &Transport{members: members, links: map[member.ID]*link{}, service: grpc.ServiceDesc{ServiceName: serviceName}, local: map[string]any{}}
	t.server = grpc.NewServer(
		grpc.InitialWindowSize(streamWindow), grpc.InitialConnWindowSize(connectionWindow),
		grpc.ReadBufferSize(readBuffer), grpc.WriteBufferSize(writeBuffer),
		grpc.MaxRecvMsgSize(largestMessage), grpc.WaitForHandlers(true), grpc.NumStreamWorkers(warmHandlers),
		grpc.ForceServerCodecV2(codec{}),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: pingInterval, Timeout: silenceLimit}),
	)
	return t
}

// handle adds a method to the service. Every method is a stream to gRPC, which opens with the request.
func handle[Request any](t *Transport, method string, serve func(grpc.ServerStream, Request) error) {
	if t.serving || slices.ContainsFunc(t.service.Streams, func(known grpc.StreamDesc) bool { return known.StreamName == method }) {
		panic("transport: " + method + " is handled twice, or after Serve")
	}
	handler := func(_ any, stream grpc.ServerStream) error {
		var in incoming
		err := stream.RecvMsg(&in)
		if err != nil {
			return err
		}
		request, err := decode[Request](in.value)
		if err != nil {
			return stream.SendMsg(encodeResult(func() (*None, error) { return nil, err }))
		}
		return serve(stream, request)
	}
	t.service.Streams = append(t.service.Streams, grpc.StreamDesc{StreamName: method, Handler: handler, ServerStreams: true, ClientStreams: true})
}

// Serve starts to take the peers' calls. Every Handle must come before it.
func (t *Transport) Serve() {
	t.serving = true
	t.server.RegisterService(&t.service, nil)
	t.running.Go(func() { _ = t.server.Serve(t.members.Listener()) }) // it fails only by being closed
}

// Close ends all calls, and returns when their handlers have.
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
