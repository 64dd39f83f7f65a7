package transport

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/grpc/status"

	"github.com/shoaldb/shoal/cluster/member"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// call is one use of a link.
type call struct {
	*link
	transport *Transport
	ctx       context.Context
	cancel    context.CancelFunc
}

func (t *Transport) begin(ctx context.Context, peer member.Member) (*call, error) {
	l, err := t.acquire(peer)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	return &call{l, t, ctx, cancel}, nil
}

func (c *call) end() {
	c.cancel()
	c.transport.release(c.link)
}

// broken explains an error of gRPC's.
func (c *call) broken(err error) error {
	if cause := context.Cause(c.ctx); cause != nil {
		return cause
	}
	if errors.Is(context.Cause(c.open), errSilent) {
		return Lost(c.peer).WithDetail("It has been silent for %v.", silenceLimit)
	}
	return Lost(c.peer).WithDetail("%s.", status.Convert(err).Message())
}

// Lost returns the error of a query that needs a node that it cannot reach.
func Lost(peer member.Member) *sqlerr.Error {
	return sqlerr.New(sqlerr.SystemError, "lost the connection to node %q", peer.Name)
}

// IsLost reports whether err means that some node could not reach another.
func IsLost(err error) bool { return sqlerr.Is(err, sqlerr.SystemError) }

func parseOutcome(encoded []byte) (o outcome, err error) {
	if err = json.Unmarshal(encoded, &o); err == nil && o.Error != nil {
		err = o.Error
	}
	return o, err
}

// Hold has a peer's Handler hold an attempt until release is called, or ctx ends. If
// the peer is lost before then, lost is called. Unless Hold fails, release must be called once.
func (t *Transport) Hold(ctx context.Context, peer member.Member, request []byte, lost func(error)) (release func() ([]byte, error), err error) {
	c, err := t.begin(ctx, peer)
	if err != nil {
		return nil, err
	}
	stream, err := c.DoExchange(c.ctx)
	next := func() (outcome, error) {
		data, err := stream.Recv()
		if err != nil {
			return outcome{}, c.broken(err)
		}
		return parseOutcome(data.AppMetadata)
	}
	if err != nil {
		err = c.broken(err)
	} else {
		_ = stream.Send(&flight.FlightData{DataBody: request}) // Recv tells why it failed
		_, err = next()
	}
	if err != nil {
		c.end()
		return nil, err
	}
	var last outcome
	ended := make(chan error, 1)
	go func() {
		var err error
		if last, err = next(); err != nil && c.ctx.Err() == nil {
			lost(err)
		}
		ended <- err
	}()
	return func() ([]byte, error) {
		defer c.end()
		_ = stream.CloseSend() // never fails
		err := <-ended
		return last.Answer, err
	}, nil
}

// Stream passes to receive each message that a peer's Handler sends for a ticket, and
// returns the rows that the peer counted in them. A message lasts until receive returns.
func (t *Transport) Stream(ctx context.Context, peer member.Member, ticket []byte, receive func(Message) error) (rows int64, err error) {
	c, err := t.begin(ctx, peer)
	if err != nil {
		return 0, err
	}
	defer c.end()
	stream, err := c.DoGet(c.ctx, &flight.Ticket{Ticket: ticket})
	if err != nil {
		return 0, c.broken(err)
	}
	for {
		var data incoming
		if err := stream.RecvMsg(&data); err != nil {
			return 0, c.broken(err)
		}
		if data.body == nil {
			o, err := parseOutcome(data.other.AppMetadata)
			return o.Rows, err
		}
		err := receive(data.body)
		if err = cmp.Or(err, data.body.Close()); err != nil {
			return 0, err
		}
	}
}

// Ask returns a peer's Handler's answer to a request.
func (t *Transport) Ask(ctx context.Context, peer member.Member, kind string, request []byte) ([]byte, error) {
	c, err := t.begin(ctx, peer)
	if err != nil {
		return nil, err
	}
	defer c.end()
	stream, err := c.DoAction(c.ctx, &flight.Action{Type: kind, Body: request})
	if err != nil {
		return nil, c.broken(err)
	}
	result, err := stream.Recv()
	if err != nil {
		return nil, c.broken(err)
	}
	o, err := parseOutcome(result.Body)
	return o.Answer, err
}
