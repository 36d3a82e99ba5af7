package report

import (
	"clp/internal/finding"
	"clp/internal/secret"
)

const (
	// The reports of one check are refused past maxEntries tests and suites,
	// maxNameBytes of their names, or maxDepth levels of nested tests.
	maxEntries   = 250_000
	maxNameBytes = 32 << 20
	maxDepth     = 64
	// The middle of a line, XML text or JSON string is omitted past maxTokenSize, and that of a failure's text past maxOutputSize.
	maxTokenSize  = 64 << 10
	maxOutputSize = 8 << 10
	// Past maxOutputBytes in total, further failures have no text.
	maxTotalOutputSize = 8 << 20
)

// A budget counts what a Parser retains.
type budget struct{ entryCount, nameBytes, outputBytes int }

// addEntry counts a test or suite with the given name.
func (b *budget) addEntry(name string) {
	b.entryCount++
	b.nameBytes += len(name)
}

func (b *budget) checkLimits() error {
	if b.entryCount > maxEntries || b.nameBytes > maxNameBytes {
		return finding.New("report-too-large", "the test report has more than %d tests and suites, or %d MiB of their names", maxEntries, maxNameBytes>>20).
			WithFix("split the check into several").Invalid()
	}
	return nil
}

// retainOutput returns the part of a failure's text that fits the budget.
func (b *budget) retainOutput(output string) string {
	if b.outputBytes >= maxTotalOutputSize {
		return ""
	}
	output = truncateOutput(output)
	b.outputBytes += len(output)
	return output
}

// appendOutput appends to the output of a test that may yet fail, if the budget allows.
func (b *budget) appendOutput(buffer *secret.Buffer, output string) {
	if b.outputBytes < maxTotalOutputSize || buffer.Truncated() {
		b.outputBytes -= buffer.Len()
		buffer.Limit = maxOutputSize
		buffer.Append(output)
		b.outputBytes += buffer.Len()
	}
}

// releaseOutput empties a buffer that appendOutput filled.
func (b *budget) releaseOutput(buffer *secret.Buffer) {
	b.outputBytes -= buffer.Len()
	*buffer = secret.Buffer{}
}

// truncateOutput masks output, and omits its middle if it is longer than maxOutputSize.
func truncateOutput(output string) string {
	const margin = 16 // for the marker of an earlier omission
	if len(output) <= maxOutputSize+margin {
		return secret.Mask(output)
	}
	buffer := secret.Buffer{Limit: maxOutputSize}
	buffer.Append(output)
	return buffer.String()
}

func appendLine(buffer *secret.Buffer, line string) {
	buffer.Append(line)
	buffer.Append("\n")
}

func newDepthError() error {
	return finding.New("report-too-deep", "the test report nests more than %d levels deep", maxDepth).
		WithFix("nest the tests less deeply").Invalid()
}
