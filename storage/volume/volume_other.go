//go:build !linux && !darwin

package volume

// Of knows nothing of this system's file systems.
func Of(string) Info { return Info{} }
