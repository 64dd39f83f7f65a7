package rig

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strconv"
)

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// PeakResident returns the most bytes that the process has had resident since the last call. Only Linux says, so elsewhere it skips the test.
func (p *Process) PeakResident() int64 {
	p.t.Helper()
	if runtime.GOOS != "linux" {
		p.t.Skip("needs /proc")
	}
	folder := fmt.Sprint("/proc/", p.current.Load().process.Pid)
	status, err := os.ReadFile(folder + "/status")
	mark := highWaterMark.FindSubmatch(status)
	if mark == nil {
		p.t.Fatalf("%s has ended: %v", p.Name, err)
	}
	const resetMark = "5"
	if err := os.WriteFile(folder+"/clear_refs", []byte(resetMark), 0); err != nil {
		p.t.Fatal(err)
	}
	kilobytes, _ := strconv.ParseInt(string(mark[1]), 10, 64) // it is all digits
	return kilobytes << 10
}
