package volume

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// Of describes the file system of a directory.
func Of(dir string) Info {
	var fs unix.Statfs_t
	if unix.Statfs(dir, &fs) != nil {
		return Info{}
	}
	block, kind := uint64(fs.Bsize), uint32(fs.Type)
	return Info{
		Free: int64(fs.Bavail * block), Size: int64(fs.Blocks * block),
		InMemory:      kind == unix.TMPFS_MAGIC || kind == unix.RAMFS_MAGIC,
		CachesLookups: kind == unix.NFS_SUPER_MAGIC && cachesLookups(mountOptions(dir)),
	}
}

// mountOptions is empty if they cannot be found.
func mountOptions(dir string) string {
	var status unix.Stat_t
	mountinfo, err := os.ReadFile("/proc/self/mountinfo")
	if err != nil || unix.Stat(dir, &status) != nil {
		return ""
	}
	return optionsOf(string(mountinfo), fmt.Sprintf("%d:%d", unix.Major(status.Dev), unix.Minor(status.Dev)))
}
