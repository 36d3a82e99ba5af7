package spec

import "testing"

func TestPutScenarioKeepsOtherLines(t *testing.T) {
	const (
		head     = "### Requirement: R\nIt holds.\n\n#### 시나리오: s\n"
		replaced = "- **WHEN** x\n- **THEN** y\n"
		fence    = "\n```verify\n- run: WHEN a\n```\n"
	)
	keywords, err := NewKeywords(nil)
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct{ before, expected string }{
		"other steps":     {"- **GIVEN** g\n- **WHEN** a\n- **AND** b\n- **THEN** c\n- **BUT** d\n", "- **GIVEN** g\n- **WHEN** x\n- **AND** b\n- **THEN** y\n- **BUT** d\n"},
		"sub-bullets":     {"- **WHEN** a\n  - one\n- **THEN** b\n  - two\n", "- **WHEN** x\n  - one\n- **THEN** y\n  - two\n"},
		"prose and fence": {"A note.\n- **WHEN** a\n" + fence + "- **THEN** b\nSee the wiki.\n", "A note.\n- **WHEN** x\n" + fence + "- **THEN** y\nSee the wiki.\n"},
		"wrapped lines":   {"- **WHEN** a\n  `b`\n  and c\n- **THEN** d\ne\n  **AND** f\n", replaced + "  **AND** f\n"},
		"bare steps":      {"when a\nand b\nthen c\n", "**WHEN** x\nand b\n**THEN** y\n"},
		"Korean":          {"1. **만약** 가\n2. **그러면** 나\n3. **그리고** 다\n", "1. **만약** x\n2. **그러면** y\n3. **그리고** 다\n"},
		"same text":       {"* When x\n* Then: y\n", "* When x\n* Then: y\n"},
		"one line":        {"- WHEN a THEN b\n- AND c\n", replaced + "- AND c\n"},
		"second pair":     {"- WHEN a\n- THEN b\n- WHEN c\n- THEN d\n", replaced + "- WHEN c\n- THEN d\n"},
		"no WHEN":         {"- GIVEN g\n- THEN b\n", "- GIVEN g\n" + replaced},
		"no step":         {fence, replaced + fence},
	} {
		requirement := keywords.ParseRequirement(head + c.before)
		if actual := string(requirement.doc.Splice(requirement.PutScenario("S", "x", "y")...)); actual != head+c.expected {
			t.Errorf("%s: got %q, expected %q", name, actual, head+c.expected)
		}
	}
}
