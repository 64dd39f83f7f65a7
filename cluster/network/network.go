// Package network is all that a node asks of its host's network, so that a simulation can give it another.
package network

import (
	"context"
	"net"
)

// Network makes sockets. An address is host:port, in which port 0 asks for a free one.
type Network interface {
	// Listen and Dial are TCP's. A listener's address is a *net.TCPAddr.
	Listen(address string) (net.Listener, error)
	Dial(ctx context.Context, address string) (net.Conn, error)
	// ListenPacket is UDP's.
	ListenPacket(address string) (net.PacketConn, error)
}

// OrHost returns n, or the host's own network if that is nil.
func OrHost(n Network) Network {
	if n == nil {
		return host{}
	}
	return n
}

type host struct{}

func (host) Listen(address string) (net.Listener, error) { return net.Listen("tcp", address) }

func (host) Dial(ctx context.Context, address string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", address)
}

func (host) ListenPacket(address string) (net.PacketConn, error) {
	return net.ListenPacket("udp", address)
}
