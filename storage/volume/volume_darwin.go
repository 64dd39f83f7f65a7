package volume

import "golang.org/x/sys/unix"

// Of describes the file system of a directory. Every NFS mount is taken to cache look-ups.
func Of(dir string) Info {
	var fs unix.Statfs_t
	if unix.Statfs(dir, &fs) != nil {
		return Info{}
	}
	block, kind := uint64(fs.Bsize), unix.ByteSliceToString(fs.Fstypename[:])
	return Info{Free: int64(fs.Bavail * block), Size: int64(fs.Blocks * block), InMemory: kind == "tmpfs", CachesLookups: kind == "nfs"}
}
