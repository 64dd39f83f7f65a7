//go:build !linux

package server

// machineMemory is a cautious guess where there is no portable way to ask.
func machineMemory() int64 { return 4 << 30 }

// freeSpace returns 0, for unknown.
func freeSpace(string) int64 { return 0 }
