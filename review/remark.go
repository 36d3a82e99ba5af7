package review

import (
	"strconv"
	"strings"
)

// ParseRemark parses "file:line: message". Any other input is the message of a remark without a location.
func ParseRemark(remark string) Remark {
	if parts := strings.SplitN(remark, ":", 3); len(parts) == 3 {
		if line, err := strconv.Atoi(parts[1]); err == nil {
			return Remark{File: parts[0], Line: line, Message: strings.TrimSpace(parts[2])}
		}
	}
	return Remark{Message: remark}
}
