package member

import (
	"context"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"io"
	"log/slog"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/shoaldb/shoal/cluster/network"
	"github.com/shoaldb/shoal/storage/object"
)

const handshakeTime = 5 * time.Second

var errOtherStore = errors.New("the peer runs on another copy of the store")

// guard authenticates a node's connections, and tracks which peer each belongs to.
type guard struct {
	running  context.Context
	network  network.Network
	tls      *tls.Config
	registry *registry
	log      *slog.Logger
	tasks    sync.WaitGroup

	mu   sync.Mutex
	open map[*peerConn]struct{}
}

func newGuard(running context.Context, network network.Network, config *tls.Config, registry *registry, log *slog.Logger) *guard {
	return &guard{running: running, network: network, tls: config, registry: registry, log: log, open: map[*peerConn]struct{}{}}
}

// peerConn is a connection whose other end has been authenticated.
type peerConn struct {
	*tls.Conn
	guard *guard
	peer  ID
}

// Close skips TLS's close_notify, which would wait for a frozen peer.
func (c *peerConn) Close() error {
	c.guard.mu.Lock()
	delete(c.guard.open, c)
	c.guard.mu.Unlock()
	return c.NetConn().Close()
}

func (g *guard) dial(ctx context.Context, address string) (*peerConn, error) {
	dialing, cancel := context.WithTimeout(ctx, handshakeTime)
	defer cancel()
	raw, err := g.network.Dial(dialing, address)
	if err != nil {
		return nil, err
	}
	return g.secure(ctx, tls.Client(raw, g.tls))
}

// admit secures an incoming connection in the background, and passes it on unless done is closed first.
func (g *guard) admit(raw net.Conn, admitted chan<- net.Conn, done <-chan struct{}) {
	g.tasks.Go(func() {
		conn, err := g.secure(g.running, tls.Server(raw, g.tls))
		if err != nil {
			g.log.Debug("refused a connection", "from", raw.RemoteAddr(), "error", err)
			return
		}
		select {
		case admitted <- conn:
		case <-done:
			_ = conn.Close()
		}
	})
}

func (g *guard) secure(ctx context.Context, encrypted *tls.Conn) (*peerConn, error) {
	ctx, cancel := context.WithTimeout(ctx, handshakeTime)
	defer cancel()
	keep := context.AfterFunc(ctx, func() { _ = encrypted.NetConn().Close() })
	peer, err := g.authenticate(ctx, encrypted)
	if !keep() {
		return nil, ctx.Err()
	}
	conn := &peerConn{encrypted, g, peer}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.open[conn] = struct{}{}
	return conn, nil
}

// authenticate has each end read the other's nonce from its store. A copy of the store has the keys,
// and the nonces of the nodes that were running, but the original never gets the copy's nonces.
func (g *guard) authenticate(ctx context.Context, conn net.Conn) (ID, error) {
	peer, err := exchangeToken(conn, string(g.registry.id))
	if err != nil {
		return "", err
	}
	if strings.ContainsAny(peer, `./\`) {
		return "", errors.New("the peer's id is malformed")
	}
	// An end that cannot find the nonce sends an empty one. Were it to hang up instead,
	// the other would see a reset connection, and could not tell its operator why.
	var nonce string
	theirs, err := g.registry.read(ctx, ID(peer))
	if err == nil {
		nonce = theirs.Nonce
	} else if !errors.Is(err, object.ErrNotFound) {
		return "", err
	}
	echo, err := exchangeToken(conn, nonce)
	if nonce == "" || err == nil && subtle.ConstantTimeCompare([]byte(echo), []byte(g.registry.nonce)) != 1 {
		return "", errOtherStore
	}
	return ID(peer), err
}

// exchangeToken sends a short string and returns the other end's.
func exchangeToken(conn net.Conn, word string) (string, error) {
	if _, err := conn.Write(append([]byte{byte(len(word))}, word...)); err != nil {
		return "", err
	}
	var size [1]byte
	if _, err := io.ReadFull(conn, size[:]); err != nil {
		return "", err
	}
	answer := make([]byte, size[0])
	_, err := io.ReadFull(conn, answer)
	return string(answer), err
}

// disconnect closes the connections whose peers satisfy test.
func (g *guard) disconnect(test func(ID) bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for conn := range g.open {
		if test(conn.peer) {
			delete(g.open, conn)
			_ = conn.NetConn().Close()
		}
	}
}

// close must be called after running has ended and every listener is closed.
func (g *guard) close() {
	g.tasks.Wait()
	g.disconnect(func(ID) bool { return true })
}

// guardedListener accepts only authenticated connections, without letting a slow one hold up the rest.
type guardedListener struct {
	net.Listener
	admitted chan net.Conn
	closed   chan struct{}
}

func (g *guard) listen(raw net.Listener) *guardedListener {
	l := &guardedListener{raw, make(chan net.Conn), make(chan struct{})}
	g.tasks.Go(func() {
		defer close(l.closed)
		for {
			switch conn, err := raw.Accept(); {
			case err == nil:
				g.admit(conn, l.admitted, l.closed)
			case errors.Is(err, net.ErrClosed):
				return
			default:
				g.log.Warn("could not accept a peer", "error", err)
				time.Sleep(100 * time.Millisecond)
			}
		}
	})
	return l
}

func (l *guardedListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.admitted:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}
