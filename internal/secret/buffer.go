package secret

import "strings"

// A Buffer is an io.Writer that retains the first and last Limit/2 bytes of its input.
type Buffer struct {
	Limit      int
	head, tail []byte
	written    int64
}

// Write never fails.
func (b *Buffer) Write(content []byte) (int, error) { return appendContent(b, content), nil }

// Append is Write for a string.
func (b *Buffer) Append(content string) { appendContent(b, content) }

func appendContent[T string | []byte](b *Buffer, content T) int {
	half := b.Limit / 2
	headLength := min(len(content), half-len(b.head))
	b.head = append(b.head, content[:headLength]...)
	if len(b.tail) > b.Limit {
		b.tail = append(b.tail[:0], b.tail[len(b.tail)-half:]...)
	}
	b.tail = append(b.tail, content[max(headLength, len(content)-half):]...)
	b.written += int64(len(content))
	return len(content)
}

// Len returns the number of bytes held in memory.
func (b *Buffer) Len() int { return len(b.head) + len(b.tail) }

// Truncated reports whether the input exceeded Limit.
func (b *Buffer) Truncated() bool { return b.written > int64(b.Limit) }

// String returns the retained text, masked.
func (b *Buffer) String() string { return Mask(b.Unmasked()) }

// Unmasked returns the input unchanged, for parsing, if it is within Limit.
// Truncated input is masked, and has no partial secret next to the omitted part.
func (b *Buffer) Unmasked() string {
	if !b.Truncated() {
		return string(b.head) + string(b.tail)
	}
	// Whole secrets are masked first, so that trimming a partial one cannot split its neighbour.
	head, tail := Mask(string(b.head)), Mask(string(b.tail[len(b.tail)-b.Limit/2:]))
	// The rest of a split ellipsis would hide the partial secret beside it.
	head, tail = strings.TrimRight(head, "."), strings.TrimLeft(tail, ".")
	headEnd, tailStart := len(head), 0
	for _, pattern := range global.getMatcher().patterns {
		for length := 1; length < len(pattern); length++ {
			if strings.HasSuffix(head, pattern[:length]) {
				headEnd = min(headEnd, len(head)-length)
			}
			if strings.HasPrefix(tail, pattern[len(pattern)-length:]) {
				tailStart = max(tailStart, length)
			}
		}
	}
	return strings.ToValidUTF8(head[:headEnd]+"\n…\n"+tail[tailStart:], "")
}
