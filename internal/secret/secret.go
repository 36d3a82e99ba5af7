// Package secret masks secret values in all that clp stores, shows or sends.
//
// Pass text through Mask before it leaves the process, and before it is truncated:
//
//	secret.ScanDirectory(dir) // after a program ran in dir, since it may have written a dotenv file
//	os.WriteFile(logFile, []byte(secret.Mask(prompt+output)), 0o600)
//
// terminal.Printer, --json and storage.Save call Mask themselves. A Buffer captures output of any size.
//
// The secrets are the values of secret-named environment variables, the passwords in URL
// values, and the values in dotenv files. Nothing is read before the first use.
package secret

import (
	"cmp"
	"encoding/base64"
	"encoding/json/jsontext"
	"fmt"
	"html"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf16"
	"unicode/utf8"
)

// Mask replaces each secret in content, also where it is escaped for JSON, XML or a URL,
// encoded in base64 or shortened with an ellipsis, with "[secret:NAME]".
func Mask(content string) string {
	if len(content) < minSecretLength {
		return content
	}
	m := global.getMatcher()
	return m.maskFragments(m.replacer.Replace(content))
}

// A matcher is an immutable set of secrets.
type matcher struct {
	// patterns contains each encoding of each secret, longest first.
	patterns []string
	replacer *strings.Replacer
	// getFragmentIndex builds the index on first use.
	getFragmentIndex func() fragmentIndex
}

// A registry collects the secrets of one process. It never drops one, since a checkout may be deleted before its output is shown.
type registry struct {
	mutex sync.Mutex
	// names maps each encoding of a secret to the name of its variable.
	names map[string]string
	// matcher is nil if names has changed since it was built.
	matcher *matcher
	// commonDir and checkout locate the repository whose checkouts are scanned again after nextScan.
	commonDir, checkout string
	nextScan            time.Time
}

var global = &registry{}

func (r *registry) getMatcher() *matcher {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.scanRepository()
	if r.matcher != nil {
		return r.matcher
	}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		r.addSecrets(name, findSecrets(name, value))
	}
	patterns := slices.SortedFunc(maps.Keys(r.names), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	var pairs []string
	for _, pattern := range patterns {
		pairs = append(pairs, pattern, "[secret:"+r.names[pattern]+"]")
	}
	r.matcher = &matcher{patterns, strings.NewReplacer(pairs...), sync.OnceValue(func() fragmentIndex { return newFragmentIndex(pairs) })}
	return r.matcher
}

func (r *registry) addSecrets(name string, values []string) {
	if r.names == nil {
		r.names = map[string]string{}
	}
	for _, value := range values {
		for _, encoded := range slices.Concat(listEncodings(value), listBase64Encodings(value)) {
			if r.names[encoded] == "" {
				r.names[encoded], r.matcher = name, nil
			}
		}
	}
}

// listEncodings returns value as the common JSON, XML, HTML and URL encoders write it.
func listEncodings(value string) []string {
	replace := func(content string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(content) }
	jsonText, query, markup := escapeJSON(value), url.QueryEscape(value), html.EscapeString(value)
	component := replace(query, "+", "%20")
	return []string{
		value,
		jsonText, escapeJSON(jsonText), escapeNonASCII(jsonText), replace(jsonText, "/", `\/`), replace(jsonText, "<", `\u003c`, ">", `\u003e`, "&", `\u0026`),
		markup, replace(markup, "+", "&#43;"), replace(markup, "&#34;", `"`, "&#39;", "'"), replace(markup, "&#34;", "&quot;"),
		replace(markup, "&#34;", "&quot;", "&#39;", "'"), replace(markup, "&#34;", "&quot;", "&#39;", "&apos;"),
		query, component, replace(component, "%2F", "/"), replace(component, "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*"),
		url.PathEscape(value), url.User(value).String(),
	}
}

// listBase64Encodings returns the base64 text of value at each of its three alignments in a longer input,
// such as user:password, without the characters that also depend on the adjacent bytes.
func listBase64Encodings(value string) (encodings []string) {
	for offset := range 3 {
		input := append(make([]byte, offset), value...)
		start, end := (offset*8+5)/6, len(input)*8/6
		for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			encodings = append(encodings, encoding.EncodeToString(input)[start:end])
		}
	}
	return encodings
}

func escapeJSON(value string) string {
	quoted, _ := jsontext.AppendQuote(nil, value) // invalid UTF-8 is replaced
	return string(quoted[1 : len(quoted)-1])
}

func escapeNonASCII(value string) string {
	var escaped []byte
	for _, unit := range utf16.Encode([]rune(value)) {
		if unit < utf8.RuneSelf {
			escaped = append(escaped, byte(unit))
		} else {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return string(escaped)
}
