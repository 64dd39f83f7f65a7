//go:build !unix

package object

func isSurelyAbsent(string) bool { return false }
