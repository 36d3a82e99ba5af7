package replay

import (
	"path"
	"slices"
	"strings"

	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

// A role is the purpose of a referrer.
type role int

const (
	unknownRole role = iota // depends on the referrers of the file
	productionRole
	testRole
	checkRole // the command of a check
	stepRole  // a step of a scenario
)

// A referrer is a text that may refer to files: a file, a part of one, or a command.
type referrer struct {
	name string
	role role
	// baseNames contains the last segment of each path in the text.
	baseNames map[string]bool
	// readsOutput is set for a step that checks or captures the output of its command.
	readsOutput bool
}

// A reference is a word that may be the path of a file, a module or a directory.
type reference struct {
	referrer *referrer
	path     string
	// imports is set for a module name, and executes on a line that starts an interpreter.
	// usesExitStatus is set for a program that gets no arguments and whose output nothing reads.
	// allEntries is set for a directory with a wildcard.
	imports, executes, usesExitStatus, allEntries bool
}

var (
	pathWord      = text.Pattern(`[\pL\pN_.*/@:+-]+`)
	variable      = text.Pattern(`\$\{[^}]*\}|\$\(\w+\)|\$\w+|\{\w*\}|%[sdv]`)
	comment       = text.Pattern(`^\s*(?:#(?:\s|$)|//|/?\*)`)
	stringLiteral = text.Pattern("\"[^\"]*\"|'[^']*'|`[^`]*`")
	importLine    = text.Pattern(`^\s*(?:pub\S* )?(?:import|from|use|mod)\s|\b(?:require|import)\(|\bfrom\s*['"]|^\t(?:[\w.]+ )?"[^"\s]+"\s*$`)
	interpreter   = text.Pattern(`(?i)\b(?:python[\d.]*|node|tsx|ts-node|deno|bun|ruby|perl|php|java|run|require|import)\b|\s-r\s`)
	moduleRun     = text.Pattern(`(?:\s-m|\bgo run|\bnode|\s-r|--require) +([\pL\pN_./][\pL\pN_./-]*)`)
	commandEnd    = text.Pattern(`^["']?(?: +-\S+)*["']?\s*(?:$|&&|;|\|\|)`)
	expectation   = text.Pattern(`\b(?:expect|capture):`)
)

// indexReferences records each path that content refers to. If isCode, only strings and imports count.
func (t *referenceIndex) indexReferences(name string, r role, content string, isCode bool) {
	s := &referrer{name, r, map[string]bool{}, r == stepRole && expectation().MatchString(content)}
	for line := range strings.Lines(text.Normalize(content)) {
		m := reference{referrer: s, executes: interpreter().MatchString(line)}
		switch {
		case !isCode && comment().MatchString(line):
		case !isCode, strings.HasPrefix(line, "//go:embed "):
			t.indexCommand(m, line)
		case comment().MatchString(line):
		default:
			t.indexCodeLine(m, line)
		}
	}
}

func (t *referenceIndex) indexCommand(m reference, line string) {
	line = variable().ReplaceAllString(strings.ReplaceAll(line, "$(MAKE)", "make"), " ")
	for _, script := range syntax.FindScriptReferences(line) {
		t.addReference(scriptSeparator+script, m)
	}
	readsOutput := m.referrer.readsOutput || strings.Contains(line, "$(") || strings.Contains(line, "`")
	for _, match := range pathWord().FindAllStringIndex(line, -1) {
		word := line[match[0]:match[1]]
		m.usesExitStatus = !readsOutput && commandEnd().MatchString(line[match[1]:])
		word = strings.Trim(word, "@:")
		for file := range strings.FieldsSeq(getToolFiles(word)) {
			t.indexPath(m, file)
		}
		t.indexPath(m, word)
	}
	for _, module := range moduleRun().FindAllStringSubmatch(line, -1) {
		t.indexPath(reference{referrer: m.referrer, executes: true, imports: true}, convertModuleToPath(module[1]))
	}
}

func getToolFiles(word string) string {
	return map[string]string{"make": "Makefile makefile GNUmakefile", "just": "justfile Justfile", "task": "Taskfile.yml taskfile.yml", "nox": "noxfile.py"}[word]
}

func (t *referenceIndex) indexCodeLine(m reference, line string) {
	quoted := stringLiteral().FindAllString(line, -1)
	m.imports = importLine().MatchString(line)
	for _, word := range pathWord().FindAllString(variable().ReplaceAllString(strings.Join(quoted, " "), "*"), -1) {
		t.indexPath(m, word)
	}
	if m.imports && len(quoted) == 0 {
		for _, word := range pathWord().FindAllString(line, -1) {
			t.indexPath(m, convertModuleToPath(word))
		}
	}
	m.imports = true
	if syntax.HasExtension(m.referrer.name, "java kt") { // classes of one package need no import
		for _, word := range splitWords(line) {
			if word[0] >= 'A' && word[0] <= 'Z' && !m.referrer.baseNames[word] {
				t.indexPath(m, word)
			}
		}
	}
}

func convertModuleToPath(module string) string {
	return strings.NewReplacer("crate::", "", "super::", "", "::", "/", ".", "/").Replace(module)
}

// indexPath indexes word by its last segment and by its directory, since the file name may be computed.
func (t *referenceIndex) indexPath(m reference, word string) {
	directory, last := path.Split(word)
	m.path = strings.TrimLeft(path.Clean(word), "./")
	if m.path == "" {
		return
	}
	computed := last == "" || strings.Contains(last, "*")
	if ext := path.Ext(last); computed && ext != "" && directory == "" { // *.html in the referrer's directory
		t.addReference(path.Join(path.Dir(m.referrer.name), "*"+ext), m)
	} else if !computed {
		m.referrer.baseNames[last] = true
		t.addReference(path.Base(m.path), m)
	}
	directory, _, _ = strings.Cut(directory, "*")
	m.path, m.allEntries = strings.TrimLeft(path.Clean(directory), "./"), computed
	if m.path != "" {
		m.imports = m.imports && syntax.HasExtension(m.referrer.name, "py")
		t.addReference(path.Base(m.path), m)
	}
}

func (t *referenceIndex) addReference(key string, m reference) {
	t.references[key] = append(t.references[key], m)
}

// findReferences returns the references to file by its path or as a module.
func (t *referenceIndex) findReferences(file string) []reference {
	if _, script, isScript := strings.Cut(file, "package.json"+scriptSeparator); isScript {
		return t.references[scriptSeparator+script]
	}
	imported := func(m reference) bool { return m.imports }
	found := slices.Concat(t.matchPath(file, func(reference) bool { return true }), t.matchPath(trimExtension(file), imported))
	if syntax.HasExtension(file, "go") || syntax.InList(syntax.Stem(file), "index __init__ __main__ mod") {
		found = append(found, t.matchPath(path.Dir(file), imported)...)
	}
	if syntax.HasExtension(file, "ts tsx") {
		found = append(found, t.matchPath(trimExtension(file)+".js", imported)...)
	}
	return slices.DeleteFunc(found, func(m reference) bool { return m.referrer.name == file && m.referrer.role != checkRole })
}

// findDirectoryReferences returns the references to a data file by a glob or a directory.
// A referrer that names entries of the directory refers only to those.
func (t *referenceIndex) findDirectoryReferences(file string) []reference {
	found := slices.Clone(t.references[path.Join(path.Dir(file), "*"+path.Ext(file))])
	for directory := path.Dir(file); directory != "." && !t.containsCode[directory]; directory = path.Dir(directory) {
		if _, cached := t.directoryReferences[directory]; !cached {
			t.directoryReferences[directory] = t.matchPath(directory, func(m reference) bool {
				return m.allEntries || !slices.ContainsFunc(t.entries[directory], func(entry string) bool { return m.referrer.baseNames[entry] })
			})
		}
		found = append(found, t.directoryReferences[directory]...)
	}
	return found
}

// matchPath also accepts references that are relative to a parent or a subdirectory of the project directory.
func (t *referenceIndex) matchPath(name string, keep func(reference) bool) (found []reference) {
	name = strings.TrimLeft(text.Normalize(name), "./")
	for _, m := range t.references[path.Base(name)] {
		if (strings.HasSuffix("/"+name, "/"+m.path) || strings.HasSuffix(m.path, "/"+name)) && keep(m) {
			found = append(found, m)
		}
	}
	return found
}
