package simulation_test

import (
	"context"
	"io"
	"net"
	"net/netip"
	"os"
	"slices"
	"syscall"
	"time"
)

// A host is a network.Network. As with TCP, a stream's bytes wait out a partition; packets are dropped.

// latency is the least time that a message takes.
const latency = 250 * time.Microsecond

// sockets is all that are open in a world.
type sockets struct {
	listeners, packets map[netip.AddrPort]*socket
	all                map[*socket]struct{}
	lastPort           uint16
}

func newSockets() sockets {
	return sockets{listeners: map[netip.AddrPort]*socket{}, packets: map[netip.AddrPort]*socket{}, all: map[*socket]struct{}{}, lastPort: 10000}
}

// abortAll breaks a host's sockets, as its kernel does when a process dies.
func (s *sockets) abortAll(h *host) {
	for each := range s.all {
		if each.host == h {
			each.close(message{err: syscall.ECONNRESET})
		}
	}
}

// message is bytes, a new connection, or the error with which a stream ends.
type message struct {
	arrives time.Time
	data    []byte
	sender  netip.AddrPort
	conn    *socket
	err     error
}

// socket is a queue of the messages that have been sent to an address.
type socket struct {
	host    *host
	address netip.AddrPort
	// table is where it is bound, and peer the other end of its stream. Either is nil.
	table map[netip.AddrPort]*socket
	peer  *socket

	queue    []message
	deadline time.Time
	closed   bool
	wake     chan struct{}
}

// open needs the world's lock, as do socket's unexported methods but for receive.
func (h *host) open(port uint16) *socket {
	all := &h.world.sockets
	if port == 0 {
		all.lastPort = max(all.lastPort+1, 10000)
		port = all.lastPort
	}
	s := &socket{host: h, address: netip.AddrPortFrom(h.ip, port), closed: h.killed, wake: make(chan struct{}, 1)}
	all.all[s] = struct{}{}
	return s
}

func (s *socket) signal() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *socket) deliver(m message, delay time.Duration) {
	m.arrives = time.Now().Add(latency + delay)
	s.queue = append(s.queue, m)
	s.signal()
}

func (s *socket) isCutOff() bool {
	return s.host.frozen || s.peer != nil && !s.peer.host.reaches(s.host)
}

// close sends the other end of a stream its last message.
func (s *socket) close(last message) {
	if s.closed {
		return
	}
	s.closed = true
	s.signal()
	delete(s.host.world.sockets.all, s)
	delete(s.table, s.address)
	if s.peer != nil {
		s.peer.deliver(last, 0)
	}
	for _, unaccepted := range s.queue {
		if unaccepted.conn != nil {
			unaccepted.conn.close(message{err: syscall.ECONNRESET})
		}
	}
}

// receive waits for the next message, and has take use it up under the world's lock. It stays if take returns false.
func (s *socket) receive(take func(*message) bool) error {
	w := s.host.world
	w.mu.Lock()
	defer w.mu.Unlock()
	for {
		now, until := time.Now(), s.deadline
		switch {
		case s.closed:
			return net.ErrClosed
		case !until.IsZero() && !now.Before(until):
			return os.ErrDeadlineExceeded
		case len(s.queue) == 0 || s.isCutOff():
		case now.Before(s.queue[0].arrives):
			if until.IsZero() || s.queue[0].arrives.Before(until) {
				until = s.queue[0].arrives
			}
		case s.queue[0].err != nil:
			return s.queue[0].err
		default:
			if take(&s.queue[0]) {
				s.queue = s.queue[1:]
			}
			return nil
		}
		s.sleep(until)
	}
}

// sleep gives up the world's lock until something happens to the socket, or until a time that is not zero.
func (s *socket) sleep(until time.Time) {
	w := s.host.world
	var timeout <-chan time.Time
	if !until.IsZero() {
		timeout = time.After(time.Until(until))
	}
	changed := w.changed
	w.mu.Unlock()
	defer w.mu.Lock()
	select {
	case <-s.wake:
	case <-changed:
	case <-timeout:
	}
}

func (s *socket) Close() error {
	s.host.world.update(func() { s.close(message{err: io.EOF}) })
	return nil
}

func (s *socket) SetReadDeadline(t time.Time) error {
	s.host.world.update(func() { s.deadline = t })
	s.signal()
	return nil
}

func (s *socket) SetDeadline(t time.Time) error { return s.SetReadDeadline(t) }

// SetWriteDeadline has nothing to do, since writes never wait.
func (*socket) SetWriteDeadline(time.Time) error { return nil }

func (h *host) bind(table map[netip.AddrPort]*socket, address string) (*socket, error) {
	at, err := netip.ParseAddrPort(address)
	if err != nil {
		return nil, err
	}
	h.world.mu.Lock()
	defer h.world.mu.Unlock()
	if table[at] != nil {
		return nil, syscall.EADDRINUSE
	}
	s := h.open(at.Port())
	s.table, table[s.address] = table, s
	return s, nil
}

type listener struct{ *socket }

func (h *host) Listen(address string) (net.Listener, error) {
	s, err := h.bind(h.world.sockets.listeners, address)
	return listener{s}, err
}

func (l listener) Addr() net.Addr { return net.TCPAddrFromAddrPort(l.address) }

func (l listener) Accept() (conn net.Conn, err error) {
	err = l.receive(func(m *message) bool {
		conn = stream{m.conn}
		return true
	})
	return conn, err
}

type stream struct{ *socket }

func (h *host) Dial(ctx context.Context, address string) (net.Conn, error) {
	at, err := netip.ParseAddrPort(address)
	if err != nil {
		return nil, err
	}
	for {
		time.Sleep(2 * latency)
		conn, changed, err := h.connect(at)
		if changed == nil {
			return conn, err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// connect returns a channel to wait for if the listener cannot be reached now.
func (h *host) connect(at netip.AddrPort) (_ net.Conn, changed <-chan struct{}, _ error) {
	w := h.world
	w.mu.Lock()
	defer w.mu.Unlock()
	l := w.sockets.listeners[at]
	if l == nil || h.killed {
		return nil, nil, syscall.ECONNREFUSED
	}
	if !h.reaches(l.host) {
		return nil, w.changed, nil
	}
	near, far := h.open(0), l.host.open(at.Port())
	near.peer, far.peer = far, near
	l.deliver(message{conn: far}, 0)
	return stream{near}, nil, nil
}

func (s stream) LocalAddr() net.Addr  { return net.TCPAddrFromAddrPort(s.address) }
func (s stream) RemoteAddr() net.Addr { return net.TCPAddrFromAddrPort(s.peer.address) }

func (s stream) Read(buffer []byte) (n int, err error) {
	err = s.receive(func(m *message) bool {
		n = copy(buffer, m.data)
		m.data = m.data[n:]
		return len(m.data) == 0
	})
	return n, err
}

// Write suffers mishaps only between nodes.
func (s stream) Write(data []byte) (int, error) {
	w := s.host.world
	w.mu.Lock()
	defer w.mu.Unlock()
	if s.closed {
		return 0, net.ErrClosed
	}
	what, delay := none, time.Duration(0)
	if s.host != w.outside && s.peer.host != w.outside {
		what = w.mishap(0.1)
	}
	if what == isSlow || what == isLate {
		delay = time.Duration(w.luck.Int64N(int64(4 * time.Second)))
	}
	if what != fails {
		s.peer.deliver(message{data: slices.Clone(data)}, delay)
	}
	if what != none && what != isSlow {
		s.close(message{err: syscall.ECONNRESET})
	}
	return len(data), nil
}

type packetConn struct{ *socket }

func (h *host) ListenPacket(address string) (net.PacketConn, error) {
	s, err := h.bind(h.world.sockets.packets, address)
	return packetConn{s}, err
}

func (p packetConn) LocalAddr() net.Addr { return net.UDPAddrFromAddrPort(p.address) }

func (p packetConn) ReadFrom(buffer []byte) (n int, from net.Addr, err error) {
	err = p.receive(func(m *message) bool {
		n, from = copy(buffer, m.data), net.UDPAddrFromAddrPort(m.sender)
		return true
	})
	return n, from, err
}

func (p packetConn) WriteTo(data []byte, address net.Addr) (int, error) {
	w, at := p.host.world, address.(*net.UDPAddr).AddrPort()
	w.update(func() {
		to := w.sockets.packets[netip.AddrPortFrom(at.Addr().Unmap(), at.Port())]
		if to != nil && !p.closed && p.host.reaches(to.host) && w.mishap(1) == none {
			to.deliver(message{data: slices.Clone(data), sender: p.address}, 0)
		}
	})
	return len(data), nil
}
