package relocate

import (
	"bytes"
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"clp/internal/files"
	"clp/internal/text"
)

// absolutePath matches a delimiter and then an absolute path, which extends to the next quote, colon or line ending.
var absolutePath = text.Pattern(`(?m)(^|file://|[\s'"=:!(])((?:[A-Za-z]:\\|/)[^/\\\s'":][^'":\r\n]*)`)

// replacePaths applies mapPath to each absolute path and file URL in content. first is the first path that it changed.
func replacePaths(content string, mapPath func(string) (string, bool)) (replaced, first string) {
	var output strings.Builder
	offset := 0
	for _, match := range absolutePath().FindAllStringSubmatchIndex(content, -1) {
		name, isURL := content[match[4]:match[5]], content[match[2]:match[3]] == "file://"
		if unescaped, err := url.PathUnescape(name); isURL && err == nil {
			name = unescaped
		}
		mapped, changed := mapPath(name)
		if !changed {
			continue
		}
		if isURL {
			mapped = (&url.URL{Path: mapped}).EscapedPath()
		} else if strings.HasSuffix(name, "/") {
			mapped += "/"
		}
		output.WriteString(content[offset:match[4]] + mapped)
		offset, first = match[5], cmp.Or(first, name)
	}
	return output.String() + content[offset:], first
}

// readScript returns the content of a small regular text file, or else "".
func readScript(name string) string {
	const maxScriptBytes = 256 << 10
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() || info.Size() > maxScriptBytes {
		return ""
	}
	content, _ := os.ReadFile(name) // what clp cannot read, a check cannot load either
	if bytes.IndexByte(content, 0) >= 0 {
		return ""
	}
	return string(content)
}

// findTextReferences returns a reference for each of the files names that contains a path that mapPath changes.
func findTextReferences(names []string, mapPath func(string) (string, bool)) (references []reference) {
	for _, name := range names {
		if replaced, first := replacePaths(readScript(name), mapPath); first != "" {
			references = append(references, reference{name, first, func() error { return rewriteFile(name, replaced) }})
		}
	}
	return references
}

// rewriteFile replaces name and does not write to it, since it may be a hard link into a package manager's cache.
func rewriteFile(name, content string) error {
	info, err := os.Stat(name)
	if err != nil {
		return err
	}
	if strings.HasPrefix(content, "#!") && filepath.Base(filepath.Dir(name)) == "bin" {
		content = fixShebang(content)
	}
	return cmp.Or(files.WriteAtomically(name, []byte(content)), os.Chmod(name, info.Mode()))
}

var pythonShebang = text.Pattern(`^#!(/.*/bin/(?:python|pypy)[\d.]*)( -\S+)?\n`)

// fixShebang starts a Python script through sh if the kernel cannot run its first line, because of a space or its length.
func fixShebang(script string) string {
	const maxShebangBytes = 127
	match := pythonShebang().FindStringSubmatch(script)
	if match == nil || len(match[0]) <= maxShebangBytes && !strings.Contains(match[1], " ") {
		return script
	}
	// sh runs the second line, and Python reads it as a string.
	return "#!/bin/sh\n'''exec' \"" + match[1] + `"` + match[2] + " \"$0\" \"$@\"\n' '''\n" + script[len(match[0]):]
}
