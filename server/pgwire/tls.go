package pgwire

import (
	"crypto/tls"
	"io"
	"net"
	"time"
)

const (
	// handshakeRecord is the first byte of TLS. No start-up packet is long enough to begin with it.
	handshakeRecord = 0x16
	// protocolName is PostgreSQL's in ALPN.
	protocolName = "postgresql"
)

// acceptDirectTLS serves a client that opens with a handshake, as sslnegotiation=direct does. It must name
// the protocol, or it could be a browser that has been sent here by someone with the same certificate.
func (c *conn) acceptDirectTLS() error {
	first, err := c.in.reader.Peek(1)
	if err != nil || first[0] != handshakeRecord {
		return err
	} else if c.server.TLS == nil {
		return errGoodbye
	}
	if err := c.startTLS(bufferedConn{c.socket, c.in.reader}); err != nil {
		return err
	}
	if c.secure.ConnectionState().NegotiatedProtocol != protocolName {
		return violation("received direct SSL connection request without ALPN protocol negotiation extension")
	}
	return nil
}

// bufferedConn is a socket whose first bytes have been read into a buffer.
type bufferedConn struct {
	net.Conn
	reader io.Reader
}

func (c bufferedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

// startTLS takes the connection through a handshake. It keeps the certificate that the client is shown,
// for channel binding: the node's may be replaced at any time, and a resumed session would show none.
func (c *conn) startTLS(socket net.Conn) error {
	config := c.server.TLS.Clone()
	config.NextProtos, config.SessionTicketsDisabled = []string{protocolName}, true
	config.GetCertificate = func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		shown, err := c.server.TLS.GetCertificate(hello)
		if err == nil {
			c.certificate = shown.Leaf
		}
		return shown, err
	}
	c.secure = tls.Server(socket, config)
	c.writer, c.in = c.secure, newInput(c.secure)
	return c.secure.Handshake()
}

// hangUp ends TLS with a close_notify, without which a client cannot tell the end from an attack, and then the socket.
func (c *conn) hangUp() {
	if c.secure != nil {
		// The alert sets its own deadline, and a client that does not read must not keep the node from stopping.
		defer time.AfterFunc(time.Second, func() { _ = c.socket.Close() }).Stop()
		_ = c.secure.CloseWrite() // there is nobody left to tell
	}
	_ = c.socket.Close()
}
