package stepblock

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"mvdan.cc/sh/v3/syntax"

	"clp/internal/finding"
	"clp/internal/text"
)

var (
	variableName = text.Pattern(`^[A-Za-z][A-Za-z0-9_]*$`)
	// ReferencePattern matches ${name}, and the escape $${name}, which is the literal text.
	ReferencePattern = text.Pattern(`\$?\$\{([^{}]*)\}`)
	builtinVariable  = text.Pattern(`^(PORT|CLP_[A-Z0-9_]+)$`)
	// Variables that control a shell, a loader or a language runtime.
	reservedVariable = text.Pattern(`^(?i:path|pathext|comspec|home|npm_config_.*|.*_proxy)$|` +
		`^(IFS|ENV|SHELL|SHELLOPTS|PS[0-4]|PROMPT_COMMAND|PWD|OLDPWD|TMPDIR|TEMP|TMP|TZ|LANG|CI|USER|UID|EDITOR|VISUAL|PAGER|CC|CXX|` +
		`GO(ROOT|ENV|PROXY|TOOLCHAIN|DEBUG|WORK|BIN|CACHE|MODCACHE)|PG(HOST|PORT|DATABASE|USER|SERVICE))$|` +
		`^(LD_|DYLD_|GLIBC_|BASH|ZDOT|LC_|XDG_|GIT_|SSH_|SSL_|OPENSSL_|CURL_|DOCKER_|NODE_|PYTHON|PYTEST_|PERL|RUBY|RUST|CARGO_|JAVA_|DOTNET_)|` +
		`(PATH|HOME|OPTIONS|OPTS|FLAGS)$`)
)

func isReserved(name string) bool {
	return builtinVariable().MatchString(name) || reservedVariable().MatchString(name)
}

// FindReferences returns the name in each unescaped ${name} of s.
func FindReferences(s string) []string {
	var names []string
	for _, m := range ReferencePattern().FindAllStringSubmatch(s, -1) {
		if !strings.HasPrefix(m[0], "$$") {
			names = append(names, m[1])
		}
	}
	return names
}

func (p *parser) usesCapture(s string) bool {
	return slices.ContainsFunc(FindReferences(s), func(name string) bool { return slices.Contains(p.captured, name) })
}

func (p *parser) checkReferences(n *yaml.Node) {
	if n == nil {
		return
	}
	for _, name := range FindReferences(n.Value) {
		if !slices.Contains(p.captured, name) && !builtinVariable().MatchString(name) {
			p.report(n, newUnknownValueFinding(name, p.captured, "capture it first, or write $${"+name+"} for the text itself"))
		}
	}
}

func newUnknownValueFinding(name string, captured []string, fix string) finding.Finding {
	return finding.New("step-unknown-value", "no earlier step captures %q", name).WithFix("%s", text.Suggest(name, captured, fix))
}

// A commandUse is a command and the number of captures before it.
type commandUse struct {
	node         *yaml.Node
	captureCount int
}

// checkCommand reports variables that the shell would silently expand to "". An upper-case
// name may come from the environment, so it is only a warning, and only if it resembles a captured name.
func (p *parser) checkCommand(use commandUse) {
	earlier, later := p.captured[:use.captureCount], p.captured[use.captureCount:]
	for _, name := range findUnsetVariables(use.node.Value) {
		if slices.Contains(earlier, name) || isReserved(name) {
			continue
		}
		f := newUnknownValueFinding(name, earlier, "capture it first, or write ${"+name+":?} if it comes from the environment")
		if name != strings.ToUpper(name) || slices.Contains(later, name) {
			p.report(use.node, f)
		} else if _, similar := text.FindNearest(name, earlier); similar {
			p.report(use.node, f.AsWarning())
		}
	}
}

// findUnsetVariables returns the variables that command reads without a default and does
// not assign. It returns none if static analysis cannot determine them.
func findUnsetVariables(command string) []string {
	script, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return nil
	}
	var read []string
	assigned, dynamic := map[string]bool{}, false
	for node := range syntax.Preorder(script) {
		switch n := node.(type) {
		case *syntax.ParamExp:
			if n.Param != nil && n.Exp == nil && variableName().MatchString(n.Param.Value) {
				read = append(read, n.Param.Value)
			} else if n.Param != nil {
				assigned[n.Param.Value] = true
			}
		case *syntax.Assign:
			if n.Name != nil {
				assigned[n.Name.Value] = true
			}
		case *syntax.WordIter:
			assigned[n.Name.Value] = true
		case *syntax.CallExpr:
			dynamic = dynamic || len(n.Args) > 0 && slices.Contains([]string{".", "source", "eval", "read", "getopts"}, n.Args[0].Lit())
		}
	}
	return slices.DeleteFunc(read, func(name string) bool { return dynamic || assigned[name] })
}
