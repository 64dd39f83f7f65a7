package transport

import (
	"context"
	"errors"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/shoaldb/shoal/cluster/member"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// call is the caller's side of one gRPC stream. All three kinds of method are made of it.
type call struct {
	transport *Transport
	link      *link
	stream    grpc.ClientStream
	ctx       context.Context
	cancel    context.CancelFunc
}

// begin sends a request to a method of a peer. Unless it fails, the call must be ended.
// With halfClose, the request is all that the caller sends.
func begin[Request any](ctx context.Context, t *Transport, peer member.Member, method string, request Request, halfClose bool) (*call, error) {
	encoded, err := encode(&request)
	if err != nil {
		return nil, err
	}
	l, err := t.acquire(peer)
	if err != nil {
		return nil, err
	}
	c := &call{transport: t, link: l}
	c.ctx, c.cancel = context.WithCancel(ctx)
	c.stream, err = l.conn.NewStream(c.ctx, &grpc.StreamDesc{ServerStreams: true, ClientStreams: !halfClose}, fullName(method))
	if err != nil {
		defer c.end()
		return nil, c.explain(err)
	}
	_ = c.stream.SendMsg(encoded) // if it fails, receive says why
	return c, nil
}

func (c *call) end() {
	c.cancel()
	c.transport.release(c.link)
}

func (c *call) receive() (in incoming, err error) {
	err = c.stream.RecvMsg(&in)
	if err != nil {
		return in, c.explain(err)
	}
	return in, nil
}

func receiveResult[Reply any](c *call) (reply Reply, err error) {
	in, err := c.receive()
	if err != nil {
		return reply, err
	}
	return decodeResult[Reply](in.value)
}

// explain turns an error of gRPC's into one for the user.
func (c *call) explain(err error) error {
	peer := c.link.peer
	switch {
	case c.ctx.Err() != nil:
		return context.Cause(c.ctx)
	case errors.Is(context.Cause(c.link.open), errSilent):
		return Lost(peer).WithDetail("It has been silent for %v.", silenceLimit)
	case status.Code(err) == codes.Unimplemented:
		return sqlerr.New(sqlerr.FeatureNotSupported, "node %q, of version %s, does not know this call", peer.Name, peer.Version)
	default:
		return Lost(peer).WithDetail("%s.", status.Convert(err).Message())
	}
}

// Lost returns the error of a query that needs a node that it cannot reach.
func Lost(peer member.Member) *sqlerr.Error {
	return sqlerr.New(sqlerr.SystemError, "lost the connection to node %q", peer.Name)
}

// IsLost reports whether err means that some node could not reach another.
func IsLost(err error) bool { return sqlerr.Is(err, sqlerr.SystemError) }

// IsLossOf reports whether that other node is peer.
func IsLossOf(err error, peer member.Member) bool {
	return IsLost(err) && sqlerr.From(err).Message == Lost(peer).Message
}
