package text

import (
	"fmt"
	"strings"

	"clp/internal/finding"
)

// FormatFinding returns a finding as printable lines. decorate styles its labels: the severity, "code" and "fix".
func FormatFinding(f finding.Finding, decorate func(label, content string) string) string {
	const maxDetailWidth = 400
	var out strings.Builder
	fmt.Fprintf(&out, "%s %s %s\n", decorate(string(f.Severity), string(f.Severity)+":"),
		Printable(strings.ReplaceAll(f.String(), "\n", "\n    ")), decorate("code", Printable("["+f.Code+"]")))
	for line := range strings.Lines(strings.TrimRight(f.Detail, "\n")) {
		fmt.Fprintf(&out, "    %s\n", Printable(Truncate(strings.TrimRight(line, "\r\n"), maxDetailWidth)))
	}
	if f.Fix != "" {
		fmt.Fprintf(&out, "  %s %s\n", decorate("fix", "fix:"), Printable(f.Fix))
	}
	return out.String()
}
