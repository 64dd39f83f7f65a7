//go:build !unix

package object

import "time"

func changeTime(string) (time.Time, bool) { return time.Time{}, false }

func isSurelyAbsent(string) bool { return false }
