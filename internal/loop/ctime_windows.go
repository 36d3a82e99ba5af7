package loop

import "time"

// isUnchangedSince is always false on Windows, where a moved file preserves every timestamp in a directory listing.
func isUnchangedSince(string, time.Time) bool { return false }
