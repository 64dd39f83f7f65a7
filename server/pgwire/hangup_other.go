//go:build !linux

package pgwire

import "net"

// hungUp cannot tell without reading, so a lost client is noticed at the next write.
func hungUp(net.Conn) bool { return false }
