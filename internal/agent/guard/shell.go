package guard

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"clp/internal/finding"
)

const (
	// unknown is the value of text that only execution would determine. It matches no protected name.
	unknown = "\ufffd"

	// maxCommandBytes equals Linux's limit for one argument, such as that of sh -c.
	maxCommandBytes = 128 << 10
	maxPatchBytes   = 16 << 20
	maxDepth        = 200
	maxBracketDepth = 2000
	// maxIterations limits the total loop iterations of one command line.
	maxIterations = 1000
	// maxSteps bounds the statements, paths and copied variables of one line.
	maxSteps = 50_000
)

// A shell interprets a command line, visiting every branch, and reports its writes to the evaluator. It executes nothing.
type shell struct {
	*evaluator
	dir       string
	variables map[string]string
	depth     int
}

func newShell(e *evaluator, dir string) *shell {
	return &shell{evaluator: e, dir: dir, variables: map[string]string{}}
}

// newSubshell returns a copy of s with its own directory and variables.
func (s *shell) newSubshell() *shell {
	s.chargeSteps(len(s.variables) / 10)
	subshell := *s
	subshell.variables = maps.Clone(s.variables)
	return &subshell
}

func (s *shell) resolvePath(word string) string {
	s.chargeSteps(1)
	return makeAbsolute(s.dir, word)
}

// chargeSteps adds count to stepCount, and reports whether evaluation may continue.
func (s *shell) chargeSteps(count int) bool {
	s.stepCount += count
	if s.stepCount > maxSteps {
		s.refuseUnreadable(fmt.Sprintf("it needs more than %d evaluation steps", maxSteps))
	}
	return s.refusal == nil
}

// checkSize refuses a line that is too large to parse, and reports whether it is acceptable.
func (s *shell) checkSize(line string) bool {
	if len(line) > maxCommandBytes {
		s.refuseUnreadable(fmt.Sprintf("it has %d bytes, and the limit is %d", len(line), maxCommandBytes))
	} else if measureNesting(line) > maxBracketDepth {
		s.refuseUnreadable(fmt.Sprintf("its brackets are nested more than %d levels deep", maxBracketDepth))
	}
	return s.refusal == nil
}

func (s *shell) evaluateScript(line string) {
	if !s.checkSize(line) {
		return
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		if zshFile, zshErr := syntax.NewParser(syntax.Variant(syntax.LangZsh)).Parse(strings.NewReader(line), ""); zshErr == nil {
			file, err = zshFile, nil
		}
	}
	if err == nil {
		s.walkNode(file)
	} else if s.mentionsProject(line) {
		s.refuseUnreadable(err.Error())
	}
}

// measureNesting returns the maximum bracket depth of line, which determines the parser's stack use.
func measureNesting(line string) (maxNesting int) {
	depth := 0
	for _, r := range line {
		switch r {
		case '(', '{':
			depth++
			maxNesting = max(maxNesting, depth)
		case ')', '}':
			depth--
		}
	}
	return maxNesting
}

func (s *shell) mentionsProject(line string) bool {
	return strings.Contains(line, "clp") || s.project.Root != "" && strings.Contains(line, filepath.Base(s.project.Root))
}

func (s *shell) refuseUnreadable(reason string) {
	s.refuse(finding.New("guard-unreadable", "cannot analyze this command: %s", reason).WithFix("fix its syntax, or split it into simpler commands"))
}

func (s *shell) walkNode(root syntax.Node) {
	s.depth++
	if s.depth > maxDepth {
		s.refuseUnreadable(fmt.Sprintf("it is nested more than %d levels deep", maxDepth))
	}
	syntax.Walk(root, func(node syntax.Node) bool {
		if s.refusal != nil {
			return false
		}
		switch node := node.(type) {
		case *syntax.Subshell, *syntax.CmdSubst, *syntax.ProcSubst:
			if node != root {
				s.newSubshell().walkNode(node)
				return false
			}
		case *syntax.ForClause:
			s.walkLoop(node)
			return false
		case *syntax.DeclClause:
			s.applyAssignments(node.Args)
		case *syntax.Stmt:
			s.visitStatement(node)
		}
		return true
	})
	s.depth--
}

func (s *shell) walkLoop(loop *syntax.ForClause) {
	s.walkNode(loop.Loop)
	name, values := "", []string{unknown}
	if iteration, ok := loop.Loop.(*syntax.WordIter); ok && len(iteration.Items) > 0 {
		name, values = iteration.Name.Value, s.expandFields(iteration.Items...)
	}
	for _, value := range values {
		s.variables[name] = value
		s.walkNode(&syntax.Block{Stmts: loop.Do})
		s.iterationCount++
		if s.iterationCount > maxIterations {
			break
		}
	}
}

func (s *shell) visitStatement(stmt *syntax.Stmt) {
	s.chargeSteps(1)
	var input *syntax.Redirect
	for _, redirect := range stmt.Redirs {
		switch redirect.Op {
		case syntax.RdrIn, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
			input = redirect
		case syntax.DplIn:
		default:
			for _, target := range s.expandFields(redirect.Word) {
				if redirect.Op != syntax.DplOut || strings.Trim(target, "0123456789-") != "" {
					s.checkWrite(s.resolvePath(target))
				}
			}
		}
	}
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(call.Args) == 0 {
		s.applyAssignments(call.Assigns)
	} else if ok && s.mayHaveHandler(call.Args[0]) {
		s.dispatchCommand(s.expandFields(call.Args...), func() string { return s.readInput(input) })
	}
}

// mayHaveHandler is false for a program without a handler, whose arguments then need no glob expansion.
func (s *shell) mayHaveHandler(program *syntax.Word) bool {
	values := s.expandFields(program)
	return len(values) != 1 || findHandler(values[0]) != nil
}

func (s *shell) applyAssignments(assigns []*syntax.Assign) {
	for _, assign := range assigns {
		if assign.Name != nil && assign.Value != nil {
			s.variables[assign.Name.Value] = s.expandLiteral(assign.Value)
		}
	}
}
