package weakening

import (
	"slices"
	"strings"

	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

// linkHelpers resolves helper names, and records each call of an asserting helper as an assertion.
func (d *side) linkHelpers() {
	type helperKey struct {
		src  *source
		name string
	}
	helpers := map[helperKey]*unit{}
	candidates := slices.Clone(d.units)
	for _, s := range d.sources {
		candidates = append(candidates, s.aliases...)
	}
	callers := map[*unit][]*unit{}
	for _, u := range candidates {
		if u.role == test && u.parent.role != group {
			callers[u] = append(callers[u], u.parent) // a helper asserts through its subtests
		}
		if u.role == helper {
			if overloaded := helpers[helperKey{u.src, u.name}]; overloaded != nil {
				callers[overloaded] = append(callers[overloaded], u)
			}
			helpers[helperKey{u.src, u.name}], helpers[helperKey{nil, u.name}] = u, u
		}
	}
	for _, u := range d.units {
		for i, call := range u.uses {
			_, end := u.src.QualifiedName(call.index)
			name := u.src.Text(end - 1)
			h := helpers[helperKey{u.src, name}]
			if h == nil && !u.src.IsDot(call.index-1) && end-call.index <= 3 {
				h = helpers[helperKey{nil, name}]
			}
			if h != nil && h != u && h.src.Language == u.src.Language {
				u.uses[i].helper, callers[h] = h, append(callers[h], u)
			}
		}
		u.addOpaqueCalls()
		u.asserts = slices.ContainsFunc(u.assertions, func(a *assertion) bool { return a.strength != tautology && !a.delegates })
	}
	for _, u := range d.units {
		u.asserts = u.asserts || slices.ContainsFunc(u.assertions, func(a *assertion) bool { return a.delegates && u.findHelper(a.index) == nil })
		nameKey := checkName().MatchString(strings.ToLower(u.name)) && len(u.assertions) == 0 && u.src.Count(u.body, "(") > 0
		u.opaque = u.role == helper && (nameKey || slices.ContainsFunc(u.uses, u.mayAssert))
	}
	propagateFlag(d.units, callers, func(u *unit) *bool { return &u.asserts })
	propagateFlag(d.units, callers, func(u *unit) *bool { return &u.opaque })
	for _, u := range d.units {
		u.addHelperCalls()
	}
}

// propagateFlag sets a flag in every direct and indirect caller of the units that have it.
func propagateFlag(units []*unit, callers map[*unit][]*unit, flag func(*unit) *bool) {
	queue := slices.DeleteFunc(slices.Clone(units), func(u *unit) bool { return !*flag(u) })
	for ; len(queue) > 0; queue = queue[1:] {
		for _, caller := range callers[queue[0]] {
			if !*flag(caller) {
				*flag(caller) = true
				queue = append(queue, caller)
			}
		}
	}
}

func (u *unit) findHelper(index int) *unit {
	if i, ok := slices.BinarySearchFunc(u.uses, index, func(call use, index int) int { return call.index - index }); ok {
		return u.uses[i].helper
	}
	return nil
}

// addOpaqueCalls records a call as an assertion if it receives a Go test's t, or is a statement whose name indicates a test.
func (u *unit) addOpaqueCalls() {
	s := u.src
	for _, call := range u.uses {
		name, open := s.QualifiedName(call.index)
		if s.Text(open) != "(" || name == "func" || call.index < u.body.From || s.classifyName(call.index) != "" || s.owners[call.index].From == call.index {
			continue
		}
		if s.Language == syntax.Go && slices.ContainsFunc(s.Arguments(open), func(r syntax.Span) bool { return s.testingParameters[s.Text(r.From)] && r.To == r.From+1 }) ||
			s.Tokens[call.index].StatementStart == call.index && testCall().MatchString(name) {
			u.addCall(call.index)
		}
	}
}

func (u *unit) addHelperCalls() {
	seen := map[int]bool{}
	for _, a := range u.assertions {
		seen[a.index] = true
	}
	for _, call := range u.uses {
		_, next := u.src.QualifiedName(call.index)
		if call.helper != nil && call.helper.asserts && !seen[call.index] && u.src.IsOneOf(next, "( ! {") && call.index >= u.body.From {
			u.addCall(call.index)
		}
	}
}

// addCall records a helper call as an assertion. It is incidental if its result is used or its name indicates no check.
func (u *unit) addCall(index int) {
	s := u.src
	call := span(index, s.CallEnd(index))
	_, open := s.QualifiedName(index)
	name, wrapsCallback := s.Text(open-1), s.Find(s.Inside(open), "func function => ->") > 0 || s.Text(call.To) == "{"
	isSetup := wrapsCallback || s.Tokens[index].StatementStart != index && s.Text(index-1) != "await" || s.Text(s.Parent(index)) != "{" || !checkName().MatchString(strings.ToLower(name))
	u.assertions = append(u.assertions, &assertion{Span: call, index: index, owner: u, code: s.Render(call), delegates: true, incidental: isSetup})
}

const checkKeywords = `assert|expect|check|verif|ensure|valid|should|test|compare|equal|match|require|same`

var (
	checkName = text.Pattern(checkKeywords)
	testCall  = text.Pattern(`^((self|this)\.)?_?((do|run)\w*(Test|_test)|test[A-Z_])\w*$`)
)
