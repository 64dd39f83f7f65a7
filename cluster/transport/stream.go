package transport

import (
	"cmp"
	"context"
	"io"

	"google.golang.org/grpc"

	"github.com/shoaldb/shoal/cluster/member"
)

// Stream is a call to another node that sends back batches, and then a reply. A batch is bytes that this package does not look into.
type Stream[Request, Reply any] struct {
	// Name is as for a Method.
	Name string
}

// Sender sends the batch that encode appends to an empty buffer. It blocks while the receiver is a window behind.
type Sender func(encode func(buffer []byte) []byte) error

// Batch is the bytes of a batch that has arrived.
type Batch interface {
	io.Reader
	Remaining() int
}

// Handle sets what this node does when the stream is called.
func (s Stream[Request, Reply]) Handle(t *Transport, handler func(context.Context, Request, Sender) (Reply, error)) {
	handle(t, s.Name, func(stream grpc.ServerStream, request Request) error {
		send := func(encode func([]byte) []byte) error {
			buffer := batchBuffers.Get(0)
			*buffer = encode(*buffer)
			err := stream.SendMsg(outgoingBatch{buffer})
			if err != nil {
				return context.Canceled // the receiver has stopped listening
			}
			return nil
		}
		return stream.SendMsg(encodeResult(func() (Reply, error) { return handler(stream.Context(), request, send) }))
	})
}

// Call passes each batch that a peer sends to receive, and returns the reply. A batch is valid until receive returns.
func (s Stream[Request, Reply]) Call(ctx context.Context, t *Transport, peer member.Member, request Request, receive func(Batch) error) (reply Reply, err error) {
	c, err := begin(ctx, t, peer, s.Name, request, true)
	if err != nil {
		return reply, err
	}
	defer c.end()
	for {
		in, err := c.receive()
		if err != nil {
			return reply, err
		}
		if in.batch == nil {
			return decodeResult[Reply](in.value)
		}
		err = cmp.Or(receive(in.batch), in.batch.Close())
		if err != nil {
			return reply, err
		}
	}
}
