package files

import "time"

// Fingerprint always returns "", since Windows lets a program set every timestamp in a directory listing.
func Fingerprint(...string) (fingerprint string, stableAt time.Time) { return "", time.Time{} }
