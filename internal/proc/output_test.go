package proc

import (
	"bytes"
	"testing"
)

func TestRunReportsTruncationPerStream(t *testing.T) {
	result, err := Run(t.Context(), Command{Args: ShellArgs("echo first; head -c 5000000 /dev/zero; echo last; echo warning >&2")})
	if err != nil || !result.StdoutTruncated || result.StderrTruncated || string(result.Stderr) != "warning\n" {
		t.Fatalf("error %v, truncated %v and %v, stderr %q", err, result.StdoutTruncated, result.StderrTruncated, result.Stderr)
	}
	if !bytes.HasPrefix(result.Stdout, []byte("first\n")) || !bytes.HasSuffix(result.Stdout, []byte("last\n")) {
		t.Error("stdout lacks its first or last line")
	}
}
