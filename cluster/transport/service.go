package transport

import (
	"context"
	"encoding/json"

	"github.com/apache/arrow-go/v18/arrow/flight/gen/flight"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// outcome says how a call has gone.
type outcome struct {
	Error  *sqlerr.Error `json:"error,omitempty"`
	Rows   int64         `json:"rows,omitempty"`
	Answer []byte        `json:"answer,omitempty"`
}

// outcomeOf runs part of a Handler, and returns its outcome for the wire.
func outcomeOf(run func(o *outcome) error) []byte {
	var o outcome
	o.Error = sqlerr.From(func() (err error) {
		defer sqlerr.Recover(&err)
		return run(&o)
	}())
	encoded, _ := json.Marshal(&o) // strings and integers cannot fail
	return encoded
}

// service is the called side of a Transport.
type service struct {
	flight.UnimplementedFlightServiceServer
	handler Handler
}

func (s *service) DoExchange(call flight.FlightService_DoExchangeServer) error {
	request, err := call.Recv()
	if err != nil {
		return err
	}
	var release func() []byte
	err = call.Send(&flight.FlightData{AppMetadata: outcomeOf(func(*outcome) (err error) {
		release, err = s.handler.Hold(call.Context(), request.DataBody)
		return err
	})})
	if release == nil {
		return err
	}
	_, _ = call.Recv() // returns when the caller closes its side, cancels, or is lost
	return call.Send(&flight.FlightData{AppMetadata: outcomeOf(func(o *outcome) error {
		o.Answer = release()
		return nil
	})})
}

func (s *service) DoGet(ticket *flight.Ticket, call flight.FlightService_DoGetServer) error {
	return call.Send(&flight.FlightData{AppMetadata: outcomeOf(func(o *outcome) (err error) {
		o.Rows, err = s.handler.Stream(call.Context(), ticket.Ticket, func(compose func([]byte) []byte) error {
			body := bodies.Get(0)
			if *body = compose(*body); call.SendMsg(outgoing{body}) != nil {
				return context.Canceled // the receiver has stopped listening
			}
			return nil
		})
		return err
	})})
}

func (s *service) DoAction(action *flight.Action, call flight.FlightService_DoActionServer) error {
	return call.Send(&flight.Result{Body: outcomeOf(func(o *outcome) (err error) {
		o.Answer, err = s.handler.Answer(call.Context(), action.Type, action.Body)
		return err
	})})
}
