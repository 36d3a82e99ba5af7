package spec

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"clp/internal/finding"
)

func newTestVocabulary(t testing.TB) *Keywords {
	t.Helper()
	keywords, err := NewKeywords(nil)
	if err != nil {
		t.Fatal(err)
	}
	return keywords
}

// mergeTexts merges a delta that was written against base into canon.
func mergeTexts(t testing.TB, base, canon, delta string) (string, finding.List) {
	t.Helper()
	keywords := newTestVocabulary(t)
	written, baseErr := keywords.ParseSpec("b", "base.md", []byte(base))
	current, canonErr := keywords.ParseSpec("b", "spec.md", []byte(canon))
	parsed, deltaErr := keywords.ParseDelta("b", "delta.md", []byte(delta))
	if findings := slices.Concat(finding.Of(baseErr), finding.Of(canonErr), finding.Of(deltaErr)); findings != nil {
		return "", findings
	}
	merged, findings := Merge(current, parsed, Context{Change: "c", Base: written.Find, Renames: func() []Rename { return nil }})
	return string(merged.Content()), findings.Errors()
}

// A generator produces random requirements in which every step has unique text.
type generator struct {
	*rand.Rand
	serial int
}

func (w *generator) choose(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w *generator) nextWord() string {
	w.serial++
	return fmt.Sprintf("%s%d.", w.choose("order", "주문", "注文"), w.serial)
}

func (w *generator) newScenario(title string) string {
	return "#### Scenario: " + title + "\n- **WHEN** " + w.nextWord() + "\n- **THEN** " + w.nextWord() +
		w.choose("", "", "  ", "\n  - a sub-bullet", "\n\n```md\n### Requirement: fenced\n```", "\n- ```\n  ## in a list\n  ```", "\n<!-- a remark -->", "\n\n> quoted")
}

type testRequirement struct {
	name, statement string
	scenarios       []string
}

func (w *generator) newRequirement() testRequirement {
	m := testRequirement{name: w.nextWord(), statement: w.nextWord()}
	for range 1 + w.IntN(4) {
		m.scenarios = append(m.scenarios, w.newScenario(w.nextWord()))
	}
	return m
}

func (m testRequirement) String() string {
	return "### Requirement: " + m.name + "\n" + m.statement + "\n\n" + strings.Join(m.scenarios, "\n\n")
}

func TestMergePreservesUnrelatedBytes(t *testing.T) {
	for seed := range uint64(500) {
		w := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}
		head := w.choose("", "\ufeff", "---\nowner: x\n---\n") + "# b\n\n\n## Purpose\nx  \n\n## Requirements"
		tail := w.choose("\n", "\n\n\n## Notes\n\tkept \n", "\n\n")
		canon, expected := head, head
		var modified, removed []string
		for range 1 + w.IntN(5) {
			m, gap := w.newRequirement(), w.choose("\n", "\n\n", "\n \n\n")
			canon += gap + m.String()
			switch w.IntN(4) {
			case 0:
				m.scenarios = append(m.scenarios, w.newScenario(w.nextWord()))
				modified = append(modified, m.String())
			case 1:
				removed = append(removed, "### Requirement: "+m.name)
				continue
			}
			expected += gap + m.String()
			if w.IntN(4) == 0 {
				canon, expected = canon+"\n\n### A divider\nwith prose", expected+"\n\n### A divider\nwith prose"
			}
		}
		added := w.newRequirement().String()
		delta := "## REMOVED Requirements\n" + strings.Join(removed, "\n") + "\n## ADDED Requirements\n" + added + "\n## MODIFIED Requirements\n" + strings.Join(modified, "\n")
		canon, expected = canon+tail, expected+"\n\n"+added+tail
		if w.IntN(2) == 0 {
			canon, expected = strings.ReplaceAll(canon, "\n", "\r\n"), strings.ReplaceAll(expected, "\n", "\r\n")
		}
		if actual, findings := mergeTexts(t, canon, canon, delta); actual != expected || findings != nil {
			t.Fatalf("seed %d: %v\ngot      %q\nexpected %q", seed, findings, actual, expected)
		}
	}
}

// Two changes edit one requirement. In either order, all edits survive, or the second is refused for a real conflict.
func TestParallelEditsLoseNoScenario(t *testing.T) {
	for seed := range uint64(1000) {
		w := &generator{Rand: rand.New(rand.NewPCG(seed, 2))}
		base := w.newRequirement()
		sides := [2]testRequirement{{base.name, base.statement, nil}, {base.name, base.statement, nil}}
		var expected []string
		conflicts := false
		for _, scenario := range base.scenarios {
			title, _, _ := strings.Cut(strings.TrimPrefix(scenario, "#### Scenario: "), "\n")
			var versions []string
			for i := range sides {
				version := w.choose(scenario, scenario, scenario, scenario, w.newScenario(title), "")
				sides[i].scenarios = append(sides[i].scenarios, version)
				if version != scenario {
					versions = append(versions, version)
				}
			}
			conflicts = conflicts || len(slices.Compact(versions)) > 1
			expected = append(expected, append(versions, scenario)[0])
		}
		var deltas [2]string
		for i := range sides {
			added := w.newScenario(w.nextWord())
			expected = append(expected, added)
			sides[i].scenarios = slices.Insert(sides[i].scenarios, w.IntN(len(sides[i].scenarios)+1), added)
			deltas[i] = "## MODIFIED Requirements\n" + sides[i].String()
		}
		expected = slices.DeleteFunc(expected, func(s string) bool { return s == "" })
		canon := "## Requirements\n\n" + base.String() + "\n"
		for first := range deltas {
			between, findings := mergeTexts(t, canon, canon, deltas[first])
			if findings != nil {
				t.Fatalf("seed %d: %v", seed, findings)
			}
			actual, findings := mergeTexts(t, canon, between, deltas[1-first])
			if conflicts != (findings != nil) || conflicts && findings[0].Code != CodeConflict {
				t.Fatalf("seed %d: conflict expected: %v, got %v", seed, conflicts, findings)
			}
			lost := slices.ContainsFunc(expected, func(s string) bool { return strings.Count(actual, s) != 1 })
			if !conflicts && (lost || strings.Count(actual, "#### Scenario") != len(expected)) {
				t.Fatalf("seed %d: expected %q, got\n%s", seed, expected, actual)
			}
		}
	}
}

// For any input, a merge that reports no error produces a spec that contains each block of the delta.
func FuzzMerge(f *testing.F) {
	w := &generator{Rand: rand.New(rand.NewPCG(1, 3))}
	m := w.newRequirement()
	canon := "# b\n## Purpose\nx\n## Requirements\n" + m.String() + "\n"
	f.Add(canon, "## ADDED Requirements\n"+w.newRequirement().String())
	f.Add(canon, "## MODIFIED Requirements\n"+m.String()+"\n"+w.newScenario("new"))
	f.Add(canon+w.newRequirement().String(), "## REMOVED Requirements\n- `### Requirement: "+m.name+"`")
	f.Add(canon, "## RENAMED Requirements\n- FROM: "+m.name+"\n- TO: other\n<!--\n## x\n-->")
	keywords := newTestVocabulary(f)
	f.Fuzz(func(t *testing.T, canon, delta string) {
		actual, findings := mergeTexts(t, canon, canon, delta)
		if findings != nil {
			return
		}
		after, err := keywords.ParseSpec("b", "spec.md", []byte(actual))
		if err != nil || after.Doc.CheckSyntax() != nil {
			t.Fatalf("the result cannot be read: %v\n%q", err, actual)
		}
		parsed, _ := keywords.ParseDelta("b", "delta.md", []byte(delta))
		for _, block := range parsed.Blocks() {
			if found := after.Find(block.Name); found == nil || len(found.Scenarios()) != len(block.Scenarios()) {
				t.Fatalf("%q is missing or incomplete in %q", block.Name, actual)
			}
		}
	})
}
