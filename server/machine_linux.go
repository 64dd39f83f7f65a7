package server

import (
	"math"
	"os"
	"path"
	"strconv"
	"strings"
	"syscall"
)

func machineMemory() int64 {
	total := int64(math.MaxInt64)
	if info := new(syscall.Sysinfo_t); syscall.Sysinfo(info) == nil {
		total = int64(info.Totalram) * int64(info.Unit)
	}
	for _, file := range cgroupLimitFiles() {
		// A file that is missing, or says "max", sets no limit.
		text, _ := os.ReadFile(file)
		if limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
			total = min(total, limit)
		}
	}
	return total
}

// cgroupLimitFiles names where this process's cgroup and those above it keep their limits.
func cgroupLimitFiles() []string {
	files := []string{"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}
	membership, _ := os.ReadFile("/proc/self/cgroup")
	for line := range strings.Lines(string(membership)) {
		group, unified := strings.CutPrefix(strings.TrimSpace(line), "0::")
		for ; unified && len(group) > 1; group = path.Dir(group) {
			files = append(files, path.Join("/sys/fs/cgroup", group, "memory.max"))
		}
	}
	return files
}
