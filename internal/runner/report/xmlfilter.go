package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"clp/internal/text"
)

// An xmlFilter rewrites XML for encoding/xml, which buffers each token whole and refuses the characters
// that XML forbids. Runners copy those from a test's output, as they are or as character references.
type xmlFilter struct {
	*source
	// tagSize is the number of bytes passed on of the tag that is open, or 0 outside a tag.
	tagSize int
}

func (f *xmlFilter) readToken() (string, error) {
	switch window := f.peek(1); {
	case len(window) == 0:
		return "", io.EOF
	case f.tagSize > 16*maxTokenSize:
		return "", fmt.Errorf("a tag is not closed after %d bytes", f.tagSize)
	case f.tagSize > 0:
		return f.readTagPart(window[0]), nil
	case window[0] != '<':
		return strings.ReplaceAll(repairReferences(removeForbidden(f.readUntilString("<"))), "]]>", "]]&gt;"), nil
	case f.skipPrefix("<![CDATA[") != "":
		content := f.readUntilString("]]>")
		f.skipPrefix("]]>")
		return "<![CDATA[" + strings.ReplaceAll(removeForbidden(content), "]]>", "]] >") + "]]>", nil
	case f.skipPrefix("<!--") != "":
		return "<!--" + strings.ReplaceAll(removeForbidden(f.readUntilString("-->")), "-", " ") + f.skipPrefix("-->"), nil
	case f.skipPrefix("<?") != "": // the input is decoded already, and encoding/xml refuses version 1.1
		f.readUntilString("?>")
		f.skipPrefix("?>")
		return "", nil
	}
	f.tagSize = 1
	return f.skipPrefix("<"), nil
}

// readTagPart returns an attribute value, the end of the tag, or what precedes either. next is the first unread byte.
func (f *xmlFilter) readTagPart(next byte) (part string) {
	quote := string(rune(next))
	switch next {
	case '>':
		f.tagSize = 0
		return f.skipPrefix(">")
	case '"', '\'':
		part = f.skipPrefix(quote) + repairReferences(removeForbidden(f.readUntilString(quote))) + f.skipPrefix(quote)
	default:
		part = removeForbidden(f.readUntilAny(`"'>`))
	}
	f.tagSize += len(part)
	return part
}

// isXMLCharacter is the Char production of XML 1.0.
func isXMLCharacter(r rune) bool {
	return r == '\t' || r == '\n' || r == '\r' || 0x20 <= r && r <= 0xd7ff || 0xe000 <= r && r <= 0xfffd || 0x10000 <= r && r <= 0x10ffff
}

func removeForbidden(content string) string {
	return strings.Map(func(r rune) rune {
		if !isXMLCharacter(r) {
			return -1
		}
		return r
	}, content)
}

var xmlReference = text.Pattern(`&(?:#[0-9]+;|#[xX][0-9a-fA-F]+;|(?:lt|gt|amp|apos|quot);)?`)

// repairReferences removes references to forbidden characters, and escapes an ampersand that starts no reference, as truncation leaves one.
func repairReferences(content string) string {
	if !strings.Contains(content, "&") {
		return content
	}
	return xmlReference().ReplaceAllStringFunc(content, func(reference string) string {
		digits, isNumeric := strings.CutPrefix(strings.ToLower(strings.TrimSuffix(reference, ";")), "&#")
		if reference == "&" {
			return "&amp;"
		} else if !isNumeric {
			return reference
		}
		base := 10
		if hexDigits, isHex := strings.CutPrefix(digits, "x"); isHex {
			digits, base = hexDigits, 16
		}
		if code, err := strconv.ParseInt(digits, base, 32); err != nil || !isXMLCharacter(rune(code)) {
			return ""
		}
		return strings.ToLower(reference)
	})
}

// A junitLimiter passes on the tokens that a junitSuite retains, within a budget.
type junitLimiter struct {
	decoder *xml.Decoder
	budget  *budget
	// openElements contains the names of the open elements, outermost first.
	openElements []string
}

func isJUnitFailure(element string) bool { return element == "failure" || element == "error" }

func (l *junitLimiter) Token() (xml.Token, error) {
	if err := l.budget.checkLimits(); err != nil {
		return nil, err
	}
	token, err := l.decoder.Token()
	switch token := token.(type) {
	case xml.StartElement:
		l.openElements = append(l.openElements, token.Name.Local)
		if len(l.openElements) > maxDepth {
			return nil, newDepthError()
		}
		l.countElement(token)
	case xml.EndElement:
		l.openElements = l.openElements[:len(l.openElements)-1]
	case xml.CharData:
		if !slices.ContainsFunc(l.openElements, isJUnitFailure) {
			return xml.CharData{}, nil
		}
		return xml.CharData(l.budget.retainOutput(string(token))), nil
	case xml.Comment: // node's totals are short comments
		if len(token) > 64 {
			return xml.CharData{}, nil
		}
		l.budget.nameBytes += len(token)
	}
	return token, err
}

// countElement charges element to the budget, and shortens its message in place.
func (l *junitLimiter) countElement(element xml.StartElement) {
	// A child of a test is counted by its size, so that a failed test is still one entry.
	const childSize = 64
	switch name := element.Name.Local; {
	case name == "testcase", name == "testsuite":
		l.budget.entryCount++
	case name == "property", isJUnitFailure(name):
		l.budget.nameBytes += childSize
	case name != "skipped":
		return
	}
	for i, attribute := range element.Attr {
		switch attribute.Name.Local {
		case "message":
			if len(attribute.Value) > childSize {
				element.Attr[i].Value = l.budget.retainOutput(attribute.Value)
			}
		case "name", "classname", "file", "status", "assertions", "type":
			l.budget.nameBytes += len(attribute.Value)
		}
	}
}
