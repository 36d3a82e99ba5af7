package steps

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// set -e ignores the status of `! a` and of `a && b`, but not that of a function call. statusCheck
// therefore repeats the previous status as a call, which preserves $? and respects set +e.
const (
	errexitPrelude = `set -e; clp_return() { return "$1"; }; `
	statusCheck    = "clp_return $?; "
)

// enforceErrexit returns a script that exits at the first statement of script that fails. Line numbers are preserved.
func enforceErrexit(script string) (string, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return "", fmt.Errorf("run is not a valid shell script: %w", err)
	}
	insertions := map[uint]string{}
	// The status of a list's last statement becomes that of its parent, unless done starts another iteration.
	addChecks := func(statements []*syntax.Stmt, done syntax.Pos) {
		for i, statement := range statements {
			next := done
			if i+1 < len(statements) {
				next = statements[i+1].Pos()
			}
			if !next.IsValid() || !needsStatusCheck(statement) {
				continue
			}
			insertions[next.Offset()] = statusCheck
			if !statement.Semicolon.IsValid() && statement.End().Line() == next.Line() { // as in `fi done`
				insertions[next.Offset()] = "; " + statusCheck
			}
		}
	}
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.File:
			addChecks(node.Stmts, syntax.Pos{})
		case *syntax.Block:
			addChecks(node.Stmts, syntax.Pos{})
		case *syntax.Subshell:
			addChecks(node.Stmts, syntax.Pos{})
		case *syntax.CaseItem:
			addChecks(node.Stmts, syntax.Pos{})
		case *syntax.IfClause:
			addChecks(node.Then, syntax.Pos{})
		case *syntax.ForClause:
			addChecks(node.Do, node.DonePos)
		case *syntax.WhileClause:
			addChecks(node.Do, node.DonePos)
		}
	}
	for _, offset := range slices.Backward(slices.Sorted(maps.Keys(insertions))) {
		script = script[:offset] + insertions[offset] + script[offset:]
	}
	return errexitPrelude + script, nil
}

// needsStatusCheck is false if set -e already handles statement, or if its status may
// be that of a guard such as `a && break`, where the failure of a is control flow.
func needsStatusCheck(statement *syntax.Stmt) bool {
	if _, isCall := statement.Cmd.(*syntax.CallExpr); isCall || statement.Negated {
		return statement.Negated
	}
	for node := range syntax.Preorder(statement) {
		if list, ok := node.(*syntax.BinaryCmd); ok && list.Op == syntax.AndStmt && endsInJump(list.Y) {
			return false
		}
	}
	return true
}

func endsInJump(statement *syntax.Stmt) bool {
	switch command := statement.Cmd.(type) {
	case *syntax.Block:
		return len(command.Stmts) > 0 && endsInJump(command.Stmts[len(command.Stmts)-1])
	case *syntax.CallExpr:
		return len(command.Args) > 0 && slices.Contains([]string{"break", "continue", "return", "exit"}, command.Args[0].Lit())
	}
	return false
}
