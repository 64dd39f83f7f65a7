package pgwire

import (
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// stepExtended handles a message of the extended protocol.
func (c *conn) stepExtended(kind byte) error {
	var failure, err error
	switch kind {
	case 'P':
		failure, err = handle(c, maxStatementMessage, c.parse)
	case 'B':
		failure, err = handle(c, maxStatementMessage, c.bind)
	case 'D':
		failure, err = handle(c, maxOtherMessage, c.describe)
	case 'E':
		failure, err = handle(c, maxOtherMessage, c.execute)
	case 'C':
		failure, err = handle(c, maxOtherMessage, c.close)
	default:
		err = violation("invalid frontend message type %d", kind)
	}
	switch {
	case err != nil:
		return err
	case failure != nil:
		c.skipping = true
		return c.fail(failure)
	default:
		return c.flushIfFull()
	}
}

// handle reads the current message and acts on it. A failure ends the transaction, an err the connection.
func handle[M any, P interface {
	*M
	pgproto3.FrontendMessage
}](c *conn, limit int, act func(P) error) (failure, err error) {
	message := P(new(M))
	if err := c.in.decode(message, limit); sqlerr.Is(err, sqlerr.OutOfMemory) {
		return err, nil
	} else if err != nil {
		return nil, err
	}
	return act(message), nil
}

func (c *conn) parse(m *pgproto3.Parse) error {
	if err := c.session.Prepare(m.Name, m.Query, m.ParameterOIDs); err != nil {
		return err
	}
	c.send(&pgproto3.ParseComplete{})
	return nil
}

func (c *conn) bind(m *pgproto3.Bind) error {
	err := c.session.Bind(m.DestinationPortal, m.PreparedStatement, m.Parameters, m.ParameterFormatCodes, m.ResultFormatCodes)
	if err != nil {
		return err
	}
	c.send(&pgproto3.BindComplete{})
	return nil
}

func (c *conn) describe(m *pgproto3.Describe) error {
	switch m.ObjectType {
	case 'S':
		return c.describeStatement(m.Name)
	case 'P':
		columns, err := c.session.DescribePortal(m.Name)
		if err == nil {
			c.Describe(columns)
		}
		return err
	default:
		return violation("invalid DESCRIBE message subtype %d", m.ObjectType)
	}
}

func (c *conn) describeStatement(name string) error {
	parameters, columns, err := c.session.DescribeStatement(name)
	if err != nil {
		return err
	}
	oids := make([]uint32, len(parameters))
	for i, parameter := range parameters {
		oids[i] = parameter.OID()
	}
	c.send(&pgproto3.ParameterDescription{ParameterOIDs: oids})
	c.Describe(columns)
	return nil
}

func (c *conn) execute(m *pgproto3.Execute) error {
	return c.session.Execute(m.Portal, int64(int32(m.MaxRows)), c.in.followedBy('S'))
}

func (c *conn) close(m *pgproto3.Close) error {
	switch m.ObjectType {
	case 'S':
		c.session.CloseStatement(m.Name)
	case 'P':
		c.session.ClosePortal(m.Name)
	default:
		return violation("invalid CLOSE message subtype %d", m.ObjectType)
	}
	c.send(&pgproto3.CloseComplete{})
	return nil
}
