//go:build unix

package files

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Fingerprint returns a fingerprint of the metadata of all files at or below paths, excluding .git directories, or ""
// if one is unreadable. It includes ctime, which no program can set. Before stableAt, another write to the
// newest file could get the same ctime, so the fingerprint is not yet reliable.
func Fingerprint(paths ...string) (fingerprint string, stableAt time.Time) {
	root := fingerprintEntries(unix.AT_FDCWD, paths, 0, make(chan struct{}, 2*runtime.GOMAXPROCS(0)))
	if root.isUnreadable {
		return "", time.Time{}
	}
	return hex.EncodeToString(root.sum[:]), root.stableAt
}

type directoryFingerprint struct {
	sum          [sha256.Size]byte
	stableAt     time.Time
	isUnreadable bool
}

func (s *directoryFingerprint) extendStableAt(instant time.Time) {
	if instant.After(s.stableAt) {
		s.stableAt = instant
	}
}

// fingerprintEntries hashes the entries names of the directory descriptor parent. Subdirectories are hashed concurrently while semaphore has capacity.
func fingerprintEntries(parent int, names []string, flags int, semaphore chan struct{}) (s directoryFingerprint) {
	var listing []byte
	var directories []*directoryFingerprint
	var workers sync.WaitGroup
	for _, name := range names {
		var stat unix.Stat_t
		if err := unix.Fstatat(parent, name, &stat, flags); err != nil {
			s.isUnreadable = s.isUnreadable || !errors.Is(err, unix.ENOENT)
			continue
		}
		isDirectory := stat.Mode&unix.S_IFMT == unix.S_IFDIR
		if isDirectory && name == ".git" {
			continue
		}
		ctime, resolution := time.Unix(stat.Ctim.Unix()), 20*time.Millisecond
		if ctime.Nanosecond() == 0 { // a file system with a resolution of seconds
			resolution = 2 * time.Second
		}
		s.extendStableAt(ctime.Add(resolution))
		listing = append(append(listing, name...), 0)
		if !isDirectory {
			for _, value := range []uint64{stat.Ino, uint64(stat.Size), uint64(stat.Mtim.Nano()), uint64(stat.Ctim.Nano())} {
				listing = binary.LittleEndian.AppendUint64(listing, value)
			}
			continue
		}
		directory := &directoryFingerprint{}
		directories = append(directories, directory)
		select {
		case semaphore <- struct{}{}:
			workers.Go(func() {
				*directory = fingerprintDirectory(parent, name, semaphore)
				<-semaphore
			})
		default:
			*directory = fingerprintDirectory(parent, name, semaphore)
		}
	}
	workers.Wait()
	for _, directory := range directories {
		listing, s.isUnreadable = append(listing, directory.sum[:]...), s.isUnreadable || directory.isUnreadable
		s.extendStableAt(directory.stableAt)
	}
	s.sum = sha256.Sum256(listing)
	return s
}

func fingerprintDirectory(parent int, name string, semaphore chan struct{}) directoryFingerprint {
	fd, err := unix.Openat(parent, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return directoryFingerprint{isUnreadable: true}
	}
	directory := os.NewFile(uintptr(fd), name)
	defer directory.Close()
	names, err := directory.Readdirnames(-1)
	if err != nil {
		return directoryFingerprint{isUnreadable: true}
	}
	slices.Sort(names)
	return fingerprintEntries(fd, names, unix.AT_SYMLINK_NOFOLLOW, semaphore)
}
