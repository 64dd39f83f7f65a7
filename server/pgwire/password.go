package pgwire

import (
	"context"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/shoaldb/shoal/server/engine"
)

// authenticate carries a SCRAM exchange, if the user needs one.
func (c *conn) authenticate(ctx context.Context, login *engine.Login) error {
	role, exchange, err := c.server.Logins.Challenge(ctx, login.User, c.local(), c.certificate)
	login.Role = role
	if exchange == nil {
		return err
	}
	var first pgproto3.SASLInitialResponse
	if err := c.ask(&pgproto3.AuthenticationSASL{AuthMechanisms: exchange.Mechanisms()}, &first); err != nil {
		return err
	}
	challenge, err := exchange.Begin(first.AuthMechanism, first.Data)
	if err != nil {
		return err
	}
	var proof pgproto3.SASLResponse
	if err := c.ask(&pgproto3.AuthenticationSASLContinue{Data: challenge}, &proof); err != nil {
		return err
	}
	signature, err := exchange.Step(proof.Data)
	if err != nil {
		c.server.Logger.Warn("login refused", "user", login.User, "client", c.socket.RemoteAddr())
		return err
	}
	login.Method = "scram-sha-256"
	c.send(&pgproto3.AuthenticationSASLFinal{Data: signature})
	return nil
}

func (c *conn) ask(question pgproto3.BackendMessage, answer pgproto3.FrontendMessage) error {
	c.send(question)
	if err := c.flush(); err != nil {
		return err
	}
	kind, err := c.in.header()
	if err != nil {
		return err
	}
	if kind != 'p' {
		return violation("expected SASL response, got message type %d", kind)
	}
	return c.in.decode(answer, maxOtherMessage)
}
