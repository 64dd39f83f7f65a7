package diskcache

import (
	"encoding/binary"
	"os"
	"sync"
	"time"
)

// An entry counts as whole disk blocks, and as at least smallestCharge so that small ones cannot use up the inodes.
const (
	diskBlock      = 4 << 10
	smallestCharge = 32 << 10
)

func charge(fileSize int64) int64 {
	return max((fileSize+diskBlock-1)/diskBlock*diskBlock, smallestCharge)
}

// usage is the total charge of a directory's entries, which its processes keep in one file under flock.
// Room is reserved before an entry is written. Crashes make the total drift, and each eviction recounts it.
type usage struct {
	mu   sync.Mutex // flock does not keep out the goroutines of the process that holds it
	file *os.File
	// stuck is set while the last wait for the lock has failed, so that no more time is spent on it.
	stuck bool
}

func openUsage(root *os.Root) (*usage, error) {
	file, err := root.OpenFile("usage", os.O_RDWR|os.O_CREATE, 0o600)
	return &usage{file: file}, err
}

// read takes a file that is new or unreadable for 0.
func (u *usage) read() int64 {
	var encoded [8]byte
	_, _ = u.file.ReadAt(encoded[:], 0)
	return max(int64(binary.LittleEndian.Uint64(encoded[:])), 0)
}

// update does not call change if another process holds the lock for long, as one that is frozen would.
func (u *usage) update(change func(used int64) int64) {
	u.mu.Lock()
	defer u.mu.Unlock()
	patience := lockPatience
	if u.stuck {
		patience = 0
	}
	u.stuck = !lock(u.file, patience)
	if u.stuck {
		return
	}
	defer unlock(u.file)
	_, _ = u.file.WriteAt(binary.LittleEndian.AppendUint64(nil, uint64(change(u.read()))), 0) // a full disk refuses the entry too
}

const lockPatience = 200 * time.Millisecond

func lock(file *os.File, patience time.Duration) bool {
	for start := time.Now(); !tryLock(file); time.Sleep(50 * time.Microsecond) {
		if time.Since(start) >= patience {
			return false
		}
	}
	return true
}
