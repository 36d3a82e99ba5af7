package stopgate

import (
	"slices"
	"strings"

	"clp/internal/finding"
	"clp/internal/text"
)

// volatileText matches text that differs between two runs of the same failure. Other
// numbers are significant: "got 2" and "got 3" are different failures.
var volatileText = text.Pattern(`(?i)` + strings.Join([]string{
	`\x1b\[[0-9;]*m`,
	`(?:/private)?(?:/tmp|/var/tmp|/var/folders|[a-z]:\\\S*\\temp)[/\\][^\s:'")]*`,
	`\d{4}[-/]\d\d[-/]\d\d[t ]\d\d:\d\d\S*`, `\b\d\d?:\d\d:\d\d(?:[.,]\d+)?`, `\b1\d{9}(?:\d{3}){0,3}(?:\.\d+)?\b`,
	`\b(?:\d+h)?(?:\d+m)?\d+(?:\.\d+)? ?(?:[nuµm]?s|secs?|seconds?|milliseconds?)\b`,
	`\b(?:duration\w*|elapsed|time)\W{1,3}[\d.]+`,
	`\b0x[0-9a-f]+`, `@[0-9a-f]{6,16}\b`, `\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b`,
	`(?:localhost|\b\d+\.\d+\.\d+\.\d+|\]):\d+`,
	`\b(?:pid|process|goroutine|thread|seed|shuffle|port|line|ok)\W{1,3}\d+`, `\(node:\d+\)`, `' \(\d+\) panicked`,
	`\.[a-z]+:\d+(?::\d+)?`,
}, "|"))

// Fingerprint identifies a failure without its times, addresses, temporary paths, line numbers or order.
func Fingerprint(failure finding.List) string {
	var lines []string
	for _, f := range failure.Errors() {
		for line := range strings.Lines(f.Code + " " + f.File + " " + f.Message + "\n" + f.Detail) {
			lines = append(lines, text.OneLine(volatileText().ReplaceAllString(line, "")))
		}
	}
	slices.Sort(lines)
	return text.Digest(slices.Compact(lines)...)[:12]
}
