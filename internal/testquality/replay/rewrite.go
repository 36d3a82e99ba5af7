package replay

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

// A moveSet describes the differences in a test's text that the moved files account for.
type moveSet struct {
	// segments are the path words that a move added or removed, paths each spelling of a moved path, and modules the moved files' names.
	segments, paths, modules map[string]bool
	// addedStems contains the stems of added files.
	addedStems map[string]bool
}

var (
	identifier        = text.Pattern(`[\pL\pN_-]+`)
	stringOrQualifier = text.Pattern("\"[^\"]*\"|'[^']*'|`[^`]*`|(?:[\\pL\\pN_]+(?:\\.|::))+")
	moduleLoad        = text.Pattern(`^\W*(?:import|from)\b|\b(?:require|import|import_module|importActual|requireActual|mock|doMock|patch|setattr)\(|\bfrom\s*['"]`)
	goImport          = text.Pattern(`^(?:import )?(?:[\w.]+ )?"([^"\s]+)"$`)
	packageLine       = text.Pattern(`(?m)^package ([\w.]+?)(_test)?;?\r?$`)
	pyImport          = text.Pattern(`^(?:>>> )?(?:from ([\w.]+) import ([\w ,()*]+)|import ([\w.]+)(?: as \w+)?)$`)
	jsImport          = text.Pattern(`^(?:import|const) [\w$ ,{}]+ (?:from |= require\()['"]([^'"]+)['"]\)?;?$`)
	jvmImport         = text.Pattern(`^import [\w.]+\.(\w+);?$`)
)

func newMoveSet(pairs []filePair) moveSet {
	m := moveSet{map[string]bool{"crate": true, "super": true}, map[string]bool{}, map[string]bool{}, map[string]bool{}}
	for _, p := range pairs {
		if p.tests.path == "" {
			m.addedStems[syntax.Stem(p.code.path)] = true
		}
		if !p.isMoved() {
			continue
		}
		for _, s := range [][2]fileVersion{{p.tests, p.code}, {p.code, p.tests}} {
			m.addMove(s[0], s[1])
		}
	}
	return m
}

func (m moveSet) addMove(source, target fileVersion) {
	for _, name := range []func(fileVersion) string{func(s fileVersion) string { return s.path }, func(s fileVersion) string { return string(packageLine().Find(s.content)) }} {
		for _, word := range splitWords(name(source)) {
			m.segments[word] = m.segments[word] || !slices.Contains(splitWords(name(target)), word) && unicode.IsLetter([]rune(word)[0])
		}
	}
	m.modules[syntax.Stem(source.path)], m.modules[path.Base(path.Dir(source.path))] = true, true
	for rest, more := source.path, true; more; _, rest, more = strings.Cut(rest, "/") {
		m.paths[rest], m.paths["/"+rest] = true, true
		for directory := path.Dir(rest); directory != "."; directory = path.Dir(directory) {
			m.paths[directory+"/"], m.paths[directory] = true, m.paths[directory] || strings.Contains(directory, "/")
		}
	}
}

// rewriteTests returns the tests side of p, with each line replaced by its code-side version if only the moves distinguish the two.
func (m moveSet) rewriteTests(p filePair) []byte {
	file, old, next := p.tests.path, string(p.tests.content), string(p.code.content)
	if !syntax.IsCode(file) && !syntax.IsShell(file, old) && !affectsRunner(file, p.code.content, p.tests.content) {
		return p.tests.content
	}
	added := listExclusiveLines(next, old)
	successors := map[string][]string{}
	for _, line := range added {
		key := m.normalizeLine(file, line)
		successors[key] = append(successors[key], line)
	}
	replacements, used := map[string]string{}, map[string]bool{}
	for _, line := range listExclusiveLines(old, next) {
		for _, successor := range successors[m.normalizeLine(file, line)] {
			if best, found := replacements[line]; !found || computeSimilarity(line, successor) > computeSimilarity(line, best) {
				replacements[line] = successor
			}
		}
		used[replacements[line]] = true
	}
	var out strings.Builder
	for line := range strings.Lines(old) {
		trimmed := strings.TrimSpace(line)
		if successor, found := replacements[trimmed]; found {
			out.WriteString(strings.Replace(line, trimmed, successor, 1))
		} else {
			out.WriteString(line)
		}
		if _, imports := m.parseImport(file, trimmed); imports { // one import may have been split into several
			key := m.normalizeLine(file, trimmed)
			for _, successor := range successors[key] {
				if !used[successor] {
					out.WriteString(strings.Replace(line, trimmed, successor, 1))
				}
			}
			delete(successors, key)
		}
	}
	if syntax.HasExtension(file, "java kt") {
		return []byte(m.updateHeader(out.String(), next, added))
	}
	return []byte(out.String())
}

// updateHeader gives a Java or Kotlin file its new package, and imports for the classes that were in its old package.
func (m moveSet) updateHeader(content, next string, added []string) string {
	header := []string{packageLine().FindString(next)}
	for _, line := range added {
		if class := jvmImport().FindStringSubmatch(line); class != nil && !m.addedStems[class[1]] && !strings.Contains(content, "."+class[1]) &&
			slices.Contains(identifier().FindAllString(content, -1), class[1]) {
			header = append(header, line)
		}
	}
	return strings.Join(append(header, packageLine().ReplaceAllString(content, "")), "\n")
}

func listExclusiveLines(a, b string) (exclusive []string) {
	seen := map[string]bool{}
	for line := range strings.Lines(b) {
		seen[strings.TrimSpace(line)] = true
	}
	for line := range strings.Lines(a) {
		line = strings.TrimSpace(line)
		if !seen[line] {
			exclusive, seen[line] = append(exclusive, line), true
		}
	}
	return exclusive
}

// normalizeLine removes what the moves account for: the path in an import, the qualifier of a name, and the path of a moved file.
// It retains any string that may be an expected value.
func (m moveSet) normalizeLine(file, line string) string {
	if found := packageLine().FindStringSubmatch(line); found != nil {
		return "package" + found[2]
	}
	if module, found := m.parseImport(file, line); found {
		return "import " + m.stripMovedSegments(module)
	}
	paths := func(s string) string {
		return pathWord().ReplaceAllStringFunc(s, func(word string) string {
			if m.paths[word] || strings.HasPrefix(word, "./") || strings.HasPrefix(word, "../") {
				return m.stripMovedSegments(word)
			}
			return word
		})
	}
	if !syntax.IsCode(file) {
		return paths(line)
	}
	load := moduleLoad().FindStringIndex(line)
	return strings.Join(strings.Fields(stringOrQualifier().ReplaceAllStringFunc(line, func(s string) string {
		switch {
		case !strings.ContainsAny(s[:1], "\"'`"):
			return m.stripMovedSegments(s)
		case load != nil: // only the first string is the module
			load = nil
			return m.stripMovedSegments(s)
		}
		return paths(s)
	})), " ")
}

// parseImport returns the module of a line that contains only an import without an alias.
func (m moveSet) parseImport(file, line string) (module string, found bool) {
	if py := pyImport().FindStringSubmatch(line); py != nil && syntax.HasExtension(file, "py") {
		if name, _, _ := strings.Cut(py[2], " as "); m.modules[name] {
			return py[1] + "." + name, true
		}
		return py[1] + py[3], !strings.Contains(py[2], " as ")
	}
	pattern := jsImport
	if syntax.HasExtension(file, "go") {
		pattern = goImport
	}
	if match := pattern().FindStringSubmatch(line); match != nil && !strings.Contains(line, " as ") {
		return match[1], true
	}
	return "", false
}

// stripMovedSegments also removes duplicate words, since a move may repeat one: shop.py to shop/shop.py.
func (m moveSet) stripMovedSegments(s string) (rest string) {
	for _, word := range splitWords(s) {
		if !m.segments[word] && !strings.Contains("/"+rest, "/"+word+"/") {
			rest += word + "/"
		}
	}
	return rest
}
