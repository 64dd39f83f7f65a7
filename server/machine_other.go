//go:build !linux && !darwin

package server

// machineMemory is a cautious guess where there is no portable way to ask.
func machineMemory() int64 { return 4 << 30 }
