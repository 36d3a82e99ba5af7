//go:build unix

package loop

import (
	"time"

	"golang.org/x/sys/unix"
)

// isUnchangedSince reports whether the path name is known to be unchanged since the time since. It uses ctime, which unlike mtime
// no move or copy preserves.
func isUnchangedSince(name string, since time.Time) bool {
	var stat unix.Stat_t
	if unix.Lstat(name, &stat) != nil {
		return false
	}
	ctime, resolution := time.Unix(stat.Ctim.Unix()), 20*time.Millisecond // a file system's clock lags
	if ctime.Nanosecond() == 0 {                                          // it stores whole seconds
		resolution = 2 * time.Second
	}
	return ctime.Add(resolution).Before(since)
}
