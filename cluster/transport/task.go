package transport

import (
	"context"

	"google.golang.org/grpc"

	"github.com/shoaldb/shoal/cluster/member"
)

// Task is a call that starts work on another node, stays open while the work lasts, and replies when the caller finishes it.
type Task[Request, Reply any] struct {
	// Name is as for a Method.
	Name string
}

// Handle sets how this node starts the task. Unless start fails, the function that it
// returns is called once: when the caller finishes the task, cancels it, or is lost.
func (k Task[Request, Reply]) Handle(t *Transport, start func(context.Context, Request) (finish func() Reply, err error)) {
	handle(t, k.Name, func(stream grpc.ServerStream, request Request) error {
		var finish func() Reply
		err := stream.SendMsg(encodeResult(func() (_ None, err error) {
			finish, err = start(stream.Context(), request)
			return None{}, err
		}))
		if finish == nil {
			return err
		}
		_ = stream.RecvMsg(new(incoming)) // returns when the caller closes its side, cancels, or is lost
		return stream.SendMsg(encodeResult(func() (Reply, error) { return finish(), nil }))
	})
}

// Start returns once a peer has started the task, which runs until finish is called or ctx ends.
// If the peer is lost before then, lost is called. Unless Start fails, finish must be called once.
func (k Task[Request, Reply]) Start(ctx context.Context, t *Transport, peer member.Member, request Request, lost func(error)) (finish func() (Reply, error), err error) {
	c, err := begin(ctx, t, peer, k.Name, request, false)
	if err != nil {
		return nil, err
	}
	_, err = receiveResult[None](c)
	if err != nil {
		c.end()
		return nil, err
	}
	ended := make(chan Response[Reply], 1)
	go func() {
		reply, err := receiveResult[Reply](c)
		if err != nil && c.ctx.Err() == nil {
			lost(err)
		}
		ended <- Response[Reply]{peer, reply, err}
	}()
	return func() (Reply, error) {
		defer c.end()
		_ = c.stream.CloseSend() // never fails
		last := <-ended
		return last.Reply, last.Err
	}, nil
}
