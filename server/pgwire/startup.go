package pgwire

import (
	"cmp"
	"context"
	"encoding/binary"
	"maps"
	"net"
	"net/netip"
	"slices"
	"strings"
	"unicode"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/shoaldb/shoal/server/engine"
	"github.com/shoaldb/shoal/server/session"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// What a connection may open with, in place of a protocol version.
const (
	cancelRequest = 1234<<16 | 5678
	tlsRequest    = 1234<<16 | 5679
	gssRequest    = 1234<<16 | 5680
)

// start takes a connection from its first byte to a session.
func (c *conn) start() (*session.Session, error) {
	ctx, cancel := context.WithTimeout(c.server.draining, c.server.LoginTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, c.interrupt)()

	if err := c.acceptDirectTLS(); err != nil {
		return nil, err
	}
	parameters, err := c.negotiate(ctx)
	if err != nil {
		return nil, err
	}
	login, err := parseLogin(parameters)
	if err != nil {
		return nil, err
	}
	if c.server.RequireTLS && !c.encrypted() && !c.local() {
		return nil, sqlerr.New(sqlerr.InvalidAuthorization, "this server requires TLS").WithHint("Connect with sslmode=require.")
	}
	if err := c.authenticate(ctx, &login); err != nil {
		return nil, err
	}
	c.send(&pgproto3.AuthenticationOk{})
	login.Client, login.Server = c.peer(), c.socket.LocalAddr().(*net.TCPAddr).AddrPort()
	return session.Connect(ctx, c.server.Engine, login, c)
}

func (c *conn) encrypted() bool { return c.secure != nil }

func (c *conn) peer() netip.AddrPort { return c.socket.RemoteAddr().(*net.TCPAddr).AddrPort() }
func (c *conn) local() bool          { return c.peer().Addr().IsLoopback() }

// negotiate answers requests until the start-up message, and returns its parameters.
func (c *conn) negotiate(ctx context.Context) (map[string]string, error) {
	for asked := map[uint32]bool{}; ; {
		body, err := c.in.startupBody()
		if err != nil {
			return nil, err
		}
		code := binary.BigEndian.Uint32(body)
		switch {
		case code == cancelRequest:
			if len(body) == 12 {
				c.server.Engine.Cancel(ctx, engine.Key{PID: binary.BigEndian.Uint32(body[4:]), Secret: binary.BigEndian.Uint32(body[8:])})
			}
			return nil, errGoodbye
		case (code == tlsRequest || code == gssRequest) && !asked[code]:
			asked[code] = true
			if err := c.answerEncryption(code == tlsRequest && c.server.TLS != nil && !c.encrypted()); err != nil {
				return nil, err
			}
		case code>>16 == 3:
			return c.agreeOnVersion(body)
		default:
			return nil, sqlerr.New(sqlerr.FeatureNotSupported, "unsupported frontend protocol %d.%d: server supports 3.0 to 3.0", code>>16, code&0xffff)
		}
	}
}

func (c *conn) answerEncryption(accept bool) error {
	if !accept {
		c.buffer = append(c.buffer, 'N')
		return c.flush()
	}
	if c.in.reader.Buffered() > 0 {
		return violation("received unencrypted data after SSL request")
	}
	c.buffer = append(c.buffer, 'S')
	if err := c.flush(); err != nil {
		return err
	}
	return c.startTLS(c.socket)
}

// agreeOnVersion tells a client that wants a later minor version, or extensions, that it gets neither.
func (c *conn) agreeOnVersion(body []byte) (map[string]string, error) {
	newer := binary.BigEndian.Uint32(body) != pgproto3.ProtocolVersion30
	binary.BigEndian.PutUint32(body, pgproto3.ProtocolVersion30)
	var startup pgproto3.StartupMessage
	if startup.Decode(body) != nil {
		return nil, violation("invalid startup packet layout")
	}
	var extensions []string
	for _, name := range slices.Sorted(maps.Keys(startup.Parameters)) {
		if strings.HasPrefix(name, "_pq_.") {
			extensions = append(extensions, name)
			delete(startup.Parameters, name)
		}
	}
	if newer || extensions != nil {
		c.send(&pgproto3.NegotiateProtocolVersion{NewestMinorProtocol: pgproto3.ProtocolVersion30, UnrecognizedOptions: extensions})
	}
	return startup.Parameters, nil
}

func parseLogin(parameters map[string]string) (login engine.Login, err error) {
	login.User = parameters["user"]
	if login.User == "" {
		return login, sqlerr.New(sqlerr.InvalidAuthorization, "no PostgreSQL user name specified in startup packet")
	}
	login.Database = cmp.Or(parameters["database"], login.User)
	login.Options, err = parseOptions(parameters["options"])
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		if name != "user" && name != "database" && name != "options" {
			login.Options = append(login.Options, engine.Option{Name: name, Value: parameters[name]})
		}
	}
	return login, err
}

// parseOptions reads PGOPTIONS: any number of "-c name=value" and "--name=value".
func parseOptions(text string) ([]engine.Option, error) {
	var options []engine.Option
	for words := splitWords(text); len(words) > 0; words = words[1:] {
		word := words[0]
		if word == "-c" && len(words) > 1 {
			words = words[1:]
			word += words[0]
		}
		name, value, ok := strings.Cut(word, "=")
		if !ok || !strings.HasPrefix(name, "-c") && !strings.HasPrefix(name, "--") {
			return nil, sqlerr.New(sqlerr.SyntaxError, "invalid command-line argument for server process: %s", word)
		}
		options = append(options, engine.Option{Name: strings.ReplaceAll(name[2:], "-", "_"), Value: value})
	}
	return options, nil
}

// splitWords cuts at the spaces that no backslash precedes.
func splitWords(text string) []string {
	var unescaped strings.Builder
	escaped := false
	for _, r := range text {
		switch {
		case !escaped && unicode.IsSpace(r):
			unescaped.WriteByte(0)
		case escaped || r != '\\':
			unescaped.WriteRune(r)
		}
		escaped = !escaped && r == '\\'
	}
	return strings.FieldsFunc(unescaped.String(), func(r rune) bool { return r == 0 })
}

func (c *conn) greet() error {
	key := c.session.Key()
	c.reportSettings()
	c.send(&pgproto3.BackendKeyData{ProcessID: key.PID, SecretKey: binary.BigEndian.AppendUint32(nil, key.Secret)})
	return c.ready()
}
