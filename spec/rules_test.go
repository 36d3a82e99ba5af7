package spec

import (
	"strings"
	"testing"
)

const (
	steps = "#### Scenario: s\n- **WHEN** a\n- **THEN** b\n"
	added = "## ADDED Requirements\n### Requirement: New\nIt holds.\n"
	canon = "# b\n\n## Purpose\nx\n\n## Requirements\n\n### Requirement: Old\nIt held.\n\n" + steps + "\n### Requirement: `Other` one\nIt too.\n\n" + steps
)

func TestMergeAcceptsSyntaxVariants(t *testing.T) {
	scenario := func(lines string) string { return added + "#### Scenario: s\n" + lines }
	for name, c := range map[string]struct{ delta, contains, excludes string }{
		"bold with a colon":      {scenario("**When**: a\n**Then**: b"), "New", ""},
		"bulleted words":         {scenario("- Given x\n- When a\n- But y\n- Then b"), "New", ""},
		"bare words":             {scenario("When a\nThen b"), "New", ""},
		"numbered":               {scenario("1. WHEN a\n2. THEN b"), "New", ""},
		"one line":               {scenario("WHEN a THEN b"), "New", ""},
		"sub-bullets":            {scenario("- **WHEN**\n  - a\n- **THEN**:\n  wrapped"), "New", ""},
		"Korean":                 {"## 추가된 요구사항\n### 요구 사항：환불\n된다.\n#### 시나리오: 가\n- **만약** 가\n- **그러면** 나", "### Requirement: 환불", ""},
		"Korean in NFD":          {scenario("- \u1106\u1161\u11ab\u110b\u1163\u11a8 a\n- THEN b"), "New", ""},
		"Japanese":               {"## 追加要件\n### 要件: 返金\nする。\n#### シナリオ: 甲\n- もし甲\n- ならば乙", "返金", ""},
		"Chinese":                {"## 新增需求\n### 需求：退款\n可以。\n#### 场景：甲\n- 当甲\n- 且乙\n- 那么丙", "退款", ""},
		"no space after hashes":  {"##ADDED Requirements\n###Requirement:New\nIt holds.\n" + steps, "### Requirement: New", ""},
		"closing hashes":         {strings.Replace(added, "Requirements", "Requirements ##", 1) + steps, "New", ""},
		"repeated section":       {added + steps + strings.NewReplacer("New", "Next", "holds", "follows").Replace(added) + steps, "Next", ""},
		"HTML hides nothing":     {"<details>\n" + added + steps, "New", ""},
		"placeholder sections":   {added + steps + "## REMOVED Requirements\nNone\n## RENAMED Requirements\n- (없음)\n## MODIFIED Requirements\n_N/A_", "New", ""},
		"removed with reasons":   {"## REMOVED Requirements\n- Requirement: old\n**Reason**: x\n  more\n**Migration**: y", "Other", "Old"},
		"Chinese removal":        {"## 移除需求\n### 需求: Old\n**原因**: x", "Other", "Old"},
		"bare rename":            {"## RENAMED Requirements\nfrom: Old\nto: Young", "Requirement: Young", "Old"},
		"rename with backticks":  {"## RENAMED Requirements\n* **FROM**: `### Requirement: `Other` one`\n* **TO**: `Last`", "Requirement: Last", "Other"},
		"swapped names":          {"## RENAMED Requirements\nFROM: Old\nTO: `Other` one\nFROM: `Other` one\nTO: Old", "`Other` one\nIt held.", ""},
		"a freed name is reused": {"## RENAMED Requirements\nFROM: Old\nTO: Older\n" + strings.Replace(added, "New", "Old", 1) + steps, "Old\nIt holds.", ""},
	} {
		t.Run(name, func(t *testing.T) {
			actual, findings := mergeTexts(t, canon, canon, c.delta)
			if findings != nil || !strings.Contains(actual, c.contains) || c.excludes != "" && strings.Contains(actual, c.excludes) {
				t.Errorf("%v\n%s", findings, actual)
			}
		})
	}
}

func TestMergeReportsUnparsedText(t *testing.T) {
	for name, c := range map[string]struct {
		delta, code string
		line        int
	}{
		"misspelt section":       {strings.Replace(added, "ADDED", "ADDDED", 1) + steps, "outside-section", 2},
		"misspelt removal":       {added + steps + "## REMOVE Requirements\n- `### Requirement: Old`", "unread-line", 8},
		"misspelt rename":        {added + steps + "## RENAME\n- FROM: Old\n- TO: Young", "unread-line", 8},
		"misspelt keyword":       {strings.Replace(added, "Requirement:", "Reqt:", 1) + steps, "unread-heading", 2},
		"requirement too deep":   {added + steps + "#### Requirement: Deep\n", "heading-level", 7},
		"scenario too shallow":   {added + steps + "### Scenario: t\n", "unread-heading", 7},
		"scenario in bold":       {added + steps + "\n**Scenario:** t\n- WHEN c\n- THEN d", "unread-heading", 8},
		"scenario with no owner": {"## MODIFIED Requirements\n" + steps, "unread-line", 2},
		"bare name in REMOVED":   {"## REMOVED Requirements\n- Old", "unread-line", 2},
		"arrow in RENAMED":       {"## RENAMED Requirements\n- Old -> Young", "unread-line", 2},
		"FROM alone":             {"## RENAMED Requirements\n- FROM: Old", "rename-unpaired", 2},
		"conflict marker":        {added + "<<<<<<< HEAD\n" + steps + "=======\n>>>>>>> other\n", "conflict-marker", 4},
		"unclosed comment":       {added + steps + "<!-- later\n", "unclosed-comment", 7},
		"comment inside a line":  {added + steps + "x <!--\n### Requirement: Hidden\n-->", "inline-comment", 7},
		"fence into a fence":     {added + steps + "```\nx\n### Requirement: Lost\n```go\ny\n```\n", "unclosed-fence", 7},
		"TBD":                    {added + "#### Scenario: s\n- **WHEN** a\n- **THEN** TBD.", "placeholder", 6},
		"scaffold marker":        {added + steps + "<!-- clp:todo x -->", "placeholder", 7},
		"empty THEN":             {added + "#### Scenario: s\n- **WHEN** a\n- **THEN**", "no-then", 4},
		"whenever is not WHEN":   {added + "#### Scenario: s\n- Whenever a\n- THEN b", "no-when", 4},
		"removed and modified":   {"## REMOVED Requirements\n### Requirement: Old\n## MODIFIED Requirements\n### Requirement: OLD\nx\n" + steps, "delta-repeat", 4},
		"new name is taken":      {"## RENAMED Requirements\nFROM: Old\nTO: `Other` One", "name-taken", 0},
		"last requirement":       {"## REMOVED Requirements\n### Requirement: Old\n### Requirement: `Other` one", "last-requirement", 2},
		"CP949":                  {added + "\xc1\xd6\xb9\xae", "encoding", 4},
		"UTF-16 without a mark":  {"#\x00#\x00", "encoding", 1},
		"lone carriage returns":  {strings.ReplaceAll(added+steps, "\n", "\r"), "line-endings", 1},
		"deep lists":             {"```\n```\n" + strings.Repeat("- ", 1000) + "x", "too-deep", 3},
		"too many lines":         {strings.Repeat("#\n", 200_001), "too-large", 0},
		"too many headings":      {strings.Repeat("##\n", 50_001), "too-large", 0},
		"too many bytes":         {strings.Repeat(">", 8<<20+1), "too-large", 0},
	} {
		t.Run(name, func(t *testing.T) {
			_, findings := mergeTexts(t, canon, canon, c.delta)
			for _, f := range findings {
				if f.Code == c.code && f.Line == c.line && f.File == "delta.md" && f.Fix != "" {
					return
				}
			}
			t.Errorf("expected %s at line %d, got %#v", c.code, c.line, findings)
		})
	}
}

func TestMergeAppliesEditToRenamedScenario(t *testing.T) {
	renamed := strings.Replace(canon, "Scenario: s", "Scenario: young", 1)
	delta := "## MODIFIED Requirements\n### Requirement: Old\nIt held.\n" + strings.Replace(steps, "b\n", "edited\n", 1)
	if actual, findings := mergeTexts(t, canon, renamed, delta); findings != nil || !strings.Contains(actual, "young\n- **WHEN** a\n- **THEN** edited") {
		t.Errorf("%v\n%s", findings, actual)
	}
}

func TestSettingsExtendTheKeywords(t *testing.T) {
	keywords, err := NewKeywords(map[string][]string{"when": {"Wenn"}, "then": {"Dann"}, "scenario": {"Szenario"}})
	if err != nil {
		t.Fatal(err)
	}
	scenario := keywords.ParseRequirement("### Requirement: x\ny\n#### Szenario: z\n- Wenn a\n- Dann b").Scenarios()[0]
	if findings := scenario.checkSteps(); findings != nil || scenario.Title != "z" {
		t.Errorf("%q: %v", scenario.Title, findings)
	}
	if _, err := NewKeywords(map[string][]string{"whenn": {"x"}}); err == nil {
		t.Error("a mistyped kind was accepted")
	}
}

func TestMergeConflictsWhenAllScenariosAreDropped(t *testing.T) {
	other := strings.NewReplacer("Scenario: s", "Scenario: t", "** a", "** c").Replace(steps)
	const head = "### Requirement: Old\nIt held.\n"
	if _, findings := mergeTexts(t, head+steps+other, head+steps, "## MODIFIED Requirements\n"+head+other); len(findings) != 1 || findings[0].Code != CodeConflict {
		t.Errorf("got %v", findings)
	}
}
