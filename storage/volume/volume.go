// Package volume describes the file system that a directory is on. It knows Linux and macOS; elsewhere it knows nothing.
package volume

import (
	"slices"
	"strings"
)

// Info describes a file system. It is zero if the directory cannot be examined.
type Info struct {
	// Free is the bytes that any user may still write, of Size.
	Free, Size int64
	// InMemory is true of tmpfs and ramfs, whose files take memory.
	InMemory bool
	// CachesLookups is true of an NFS mount that may answer from its cache that a
	// file does not exist, or give old attributes, after another host has changed it.
	CachesLookups bool
}

// cachesLookups reads the options of an NFS mount, as Linux shows them. It shows actimeo=0 and noac as their four parts.
func cachesLookups(mountOptions string) bool {
	options := strings.Split(mountOptions, ",")
	has := func(option string) bool { return slices.Contains(options, option) }
	coherent := (has("lookupcache=none") || has("lookupcache=pos")) && has("acregmax=0") && has("acdirmax=0") && !has("nocto")
	return !coherent
}

// optionsOf finds the file system's options for a device, as major:minor, in the text of /proc/self/mountinfo.
func optionsOf(mountinfo, device string) string {
	for line := range strings.Lines(mountinfo) {
		if fields := strings.Fields(line); len(fields) > 2 && fields[2] == device {
			return fields[len(fields)-1]
		}
	}
	return ""
}
