package guard

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// readInput returns the standard input that redirect supplies.
func (s *shell) readInput(redirect *syntax.Redirect) string {
	switch {
	case redirect == nil:
		return ""
	case redirect.Op == syntax.RdrIn:
		return s.readFile(s.expandLiteral(redirect.Word))
	case redirect.Op == syntax.WordHdoc:
		return s.expandLiteral(redirect.Word)
	case redirect.Hdoc == nil:
		return ""
	case redirect.Hdoc.Lit() != "":
		return redirect.Hdoc.Lit()
	}
	document, _ := expand.Document(s.newExpandConfig(), redirect.Hdoc)
	return document
}

func (s *shell) readFile(name string) string {
	// Opening a FIFO or a device could block indefinitely.
	if info, err := os.Stat(s.resolvePath(name)); err != nil || !info.Mode().IsRegular() || info.Size() > maxPatchBytes {
		return ""
	}
	content, _ := os.ReadFile(s.resolvePath(name))
	return string(content)
}

func (s *shell) expandLiteral(word *syntax.Word) string {
	value, err := expand.Literal(s.newExpandConfig(), word)
	if err != nil || len(value) > maxCommandBytes {
		return unknown
	}
	return value
}

func (s *shell) expandFields(words ...*syntax.Word) []string {
	var expanded []string
	for _, word := range words {
		fields, err := expand.Fields(s.newExpandConfig(), word)
		if err != nil {
			fields = []string{unknown}
		}
		expanded = append(expanded, fields...)
	}
	return expanded
}

// splitFields splits line into arguments and removes their quotes, as env -S does.
// It splits at whitespace if line contains a character that only sh treats as an operator.
func (s *shell) splitFields(line string) []string {
	if !s.checkSize(line) {
		return nil
	}
	var words []*syntax.Word
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(line)) {
		if err != nil {
			return strings.Fields(line)
		}
		words = append(words, word)
	}
	return s.expandFields(words...)
}

func (s *shell) newExpandConfig() *expand.Config {
	return &expand.Config{
		Env: expand.FuncEnviron(s.getVariable), ReadDir2: os.ReadDir, CmdSubst: s.substituteCommand,
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return os.DevNull, nil },
	}
}

func (s *shell) getVariable(name string) string {
	if value, isSet := s.variables[name]; isSet && s.chargeSteps(len(value)/1000) {
		return value
	}
	switch name {
	case "PWD":
		return s.dir
	case "IFS":
		return ""
	}
	if value, isSet := os.LookupEnv(name); isSet {
		return value
	}
	return unknown
}

// substituteCommand writes the output of the few commands that agents use to compute a path, and unknown for any other.
func (s *shell) substituteCommand(out io.Writer, command *syntax.CmdSubst) error {
	var argv []string
	if len(command.Stmts) == 1 {
		if call, ok := command.Stmts[0].Cmd.(*syntax.CallExpr); ok {
			for _, word := range call.Args {
				argv = append(argv, word.Lit())
			}
		}
	}
	value := unknown
	switch strings.Join(argv, " ") {
	case "pwd":
		value = s.dir
	case "which clp", "command -v clp":
		value = "clp"
	case "git rev-parse --show-toplevel":
		value = cmp.Or(Locate(s.dir).Checkout, unknown)
	case "git rev-parse --git-common-dir", "git rev-parse --git-dir":
		value = cmp.Or(Locate(s.dir).GitCommonDir, unknown)
	case "mktemp", "mktemp -d":
		value = filepath.Join(os.TempDir(), unknown)
	}
	_, err := io.WriteString(out, value)
	return err
}
