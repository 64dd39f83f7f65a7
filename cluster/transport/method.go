package transport

import (
	"context"
	"sync"

	"google.golang.org/grpc"

	"github.com/shoaldb/shoal/cluster/member"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// Method is a call with one request and one reply.
type Method[Request, Reply any] struct {
	// Name is unique among all calls. A change that an older node would misread needs a new one.
	Name string
}

// Handle sets what this node does when the method is called. The handler's context ends with the call.
func (m Method[Request, Reply]) Handle(t *Transport, handler func(context.Context, Request) (Reply, error)) {
	handle(t, m.Name, func(stream grpc.ServerStream, request Request) error {
		return stream.SendMsg(encodeResult(func() (Reply, error) { return handler(stream.Context(), request) }))
	})
	t.local[m.Name] = handler
}

// Call calls the method on a node. On this node it runs the handler directly, and copies neither request nor reply.
func (m Method[Request, Reply]) Call(ctx context.Context, t *Transport, node member.Member, request Request) (reply Reply, err error) {
	if node.ID == t.members.Self().ID {
		handler, handled := t.local[m.Name].(func(context.Context, Request) (Reply, error))
		if !handled {
			return reply, sqlerr.Internal("%s has no handler", m.Name)
		}
		return recovering(func() (Reply, error) { return handler(ctx, request) })
	}
	c, err := begin(ctx, t, node, m.Name, request, true)
	if err != nil {
		return reply, err
	}
	defer c.end()
	return receiveResult[Reply](c)
}

// Response is how a call went on one node.
type Response[Reply any] struct {
	Node  member.Member
	Reply Reply
	Err   error
}

// CallAll calls the method on all live nodes at once, this one included, and waits for them all.
func (m Method[Request, Reply]) CallAll(ctx context.Context, t *Transport, request Request) []Response[Reply] {
	nodes := t.members.Live()
	responses := make([]Response[Reply], len(nodes))
	var calls sync.WaitGroup
	for i, node := range nodes {
		calls.Go(func() {
			reply, err := m.Call(ctx, t, node, request)
			responses[i] = Response[Reply]{node, reply, err}
		})
	}
	calls.Wait()
	return responses
}
