package member

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/hashicorp/memberlist"
)

// largestPacket is the most that UDP can carry.
const largestPacket = 64 << 10

// gossipTransport is a memberlist.NodeAwareTransport whose streams are guarded. Nodes learn of
// each other by stream, so one that fails authentication never enters the gossip.
type gossipTransport struct {
	guard    *guard
	streams  *guardedListener
	packets  net.PacketConn
	received chan *memberlist.Packet
}

// listenForGossip takes the same port for streams and packets.
func (g *guard) listenForGossip(address *net.TCPAddr) (*gossipTransport, error) {
	for tries := 1; ; tries++ {
		streams, err := g.network.Listen(address.String())
		if err != nil {
			return nil, err
		}
		packets, err := g.network.ListenPacket(streams.Addr().String())
		if err == nil {
			t := &gossipTransport{g, g.listen(streams), packets, make(chan *memberlist.Packet)}
			g.tasks.Go(t.receive)
			return t, nil
		}
		_ = streams.Close()
		// A port that is free for TCP may be taken for UDP.
		if address.Port != 0 || tries == 10 {
			return nil, err
		}
	}
}

func (t *gossipTransport) receive() {
	buffer := make([]byte, largestPacket)
	for {
		n, from, err := t.packets.ReadFrom(buffer)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if n == 0 {
			continue
		}
		select {
		case t.received <- &memberlist.Packet{Buf: slices.Clone(buffer[:n]), From: from, Timestamp: time.Now()}:
		case <-t.streams.closed:
			return
		}
	}
}

func (t *gossipTransport) port() int { return t.streams.Addr().(*net.TCPAddr).Port }

func (t *gossipTransport) FinalAdvertiseAddr(host string, port int) (net.IP, int, error) {
	ip, err := netip.ParseAddr(host)
	return ip.AsSlice(), port, err
}

func (t *gossipTransport) PacketCh() <-chan *memberlist.Packet { return t.received }

func (t *gossipTransport) StreamCh() <-chan net.Conn { return t.streams.admitted }

func (t *gossipTransport) WriteTo(packet []byte, address string) (time.Time, error) {
	to, err := net.ResolveUDPAddr("udp", address)
	if err == nil {
		_, err = t.packets.WriteTo(packet, to)
	}
	return time.Now(), err
}

func (t *gossipTransport) WriteToAddress(packet []byte, to memberlist.Address) (time.Time, error) {
	return t.WriteTo(packet, to.Addr)
}

func (t *gossipTransport) DialTimeout(address string, timeout time.Duration) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(t.guard.running, timeout)
	defer cancel()
	conn, err := t.guard.dial(ctx, address)
	if err != nil {
		return nil, err
	}
	return conn, nil
}

func (t *gossipTransport) DialAddressTimeout(to memberlist.Address, timeout time.Duration) (net.Conn, error) {
	return t.DialTimeout(to.Addr, timeout)
}

func (t *gossipTransport) Shutdown() error { return errors.Join(t.streams.Close(), t.packets.Close()) }
