package changes

import (
	"strings"
	"testing"

	"clp/internal/config"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/markdown"
)

func newTestTree(t *testing.T, edits files.Edits) *Tree {
	t.Helper()
	tree, err := NewTree(edits.Overlay(files.NewDir(t.TempDir())), &config.Settings{Root: "clp"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func TestProposalRulesAreEnforcedOrRefused(t *testing.T) {
	const why = "# c\n\n## Why\nIt helps.\n\n"
	for _, c := range []struct{ proposal, scope, refusal string }{
		{why + "## Scope\n```\nsrc/**  # code\nMakefile\n```", "src/** Makefile", ""},
		{why + "## Scope:\n- src/**", "src/**", ""},
		{why + "## Scope: src/**, go.mod", "src/** go.mod", ""},
		{why + "## **SCOPE**\n1. **`src/**`**: the code\n2. `a.go` and `b.go`", "src/** a.go b.go", ""},
		{why + "### 3. In scope\n- [ ] `src`", "src", ""},
		{why + "# Scope\n- src/**", "src/**", ""},
		{why + "## 범위：\n- 주문/**", "주문/**", ""},
		{why + "**Scope**\n- src/**\n\n**Risks**\n- none known", "src/**", ""},
		{why + "Scope\n-----\n\n- src/**", "src/**", ""},
		{why + "## Scope\n| Path | Why |\n|---|---|\n| `src/**` | code |\n| tests/** | proof |", "src/** tests/**", ""},
		{why + "## Scope\nOnly these:\n### Code\n- src/**\n\n**Tests**\n- tests/**\n### Out of scope\n- the mobile app", "src/** tests/**", ""},
		{why + "## Scope\n- src/**\n## Impact\nNone.\n## Scope\n- docs/**", "src/** docs/**", ""},
		{why + "## Scope\n- `app/\\[id\\]/**`\n- `out/**`", `app/\[id\]/** out/**`, ""},
		{"Scope: `src/**`\n\n## Why\nx", "src/**", ""},
		{"---\nscope:\n  - src/**\n---\n## Why\nx", "src/**", ""},
		{why + "- **Scope**: the desktop only\n## Out of scope\n- `a.go`\n## Token scope\n- read only", "", ""},
		{"# scope\n\n## Why\nx", "", ""},
		{why + "## Questions and answers\n- **Q**\n  Scope: src/**\n  Kind: L", "", ""},
		{why + "The rest is outside this change's\nscope.", "", ""},
		{why + "After: 30ms", "", ""},

		{why + "## Scope\n- Guard the cache.", "", "not a path"},
		{why + "## Scope\n- src/**\n- and the docs", "", "not a path"},
		{why + "## Scope\n- N/A", "", "not a path"},
		{why + "## Scope\n- `src/[`", "", "not a path"},
		{why + "## Scope\nOnly the orders module.", "", "lists no path"},
		{why + "## Scope\n<!-- later -->", "", "lists no path"},
		{"Scope: the backend\n\n## Why\nx", "", "lists no path"},
		{why + "## Scope\n- src\\orders\\**", `src\orders\**`, "backslash"},
		{why + "## Scope\n- src/**\n### Out of scope\n- src/auth/**", "src/**", "cannot exclude"},
		{why + "## Scope\n- src/**\n\nDo not touch:\n- db/**", "src/**", "cannot exclude"},
		{why + "## Scope\n- `src/**` except `src/auth`", "src/**", "cannot exclude"},
		{why + "## Scope\n- `src/**`\n- `!src/auth`", "src/** !src/auth", "cannot exclude"},
		{why + "## Scope of work\n- src/**", "", "not a Scope section"},
		{why + "## Scope (files)\n- src/**\n- and the docs", "", "not a Scope section"},
		{why + "## 변경 범위\n- src/**", "", "not a Scope section"},
		{why + "Scope: src/**", "", "not a Scope section"},
		{why + "Kind: L", "", "does not read Kind"},
		{why + "## Kind: L", "", "does not read Kind"},
		{"Kind: L\nKind: S\n", "", "does not read Kind"},
		{why + "**Proof:** reproduction test", "", "does not read Proof"},
		{why + "After: other", "", "does not read After"},
		{why + "## After\n- other, which adds the table", "", "does not read After"},
	} {
		tree := newTestTree(t, files.Edits{"clp/changes/c/proposal.md": []byte(c.proposal), "clp/changes/other/proposal.md": []byte(why)})
		change := tree.FindChange("c")
		if scope := strings.Join(change.Proposal.Scope, " "); scope != c.scope {
			t.Errorf("%q: scope is %q, expected %q", c.proposal, scope, c.scope)
		}
		err := tree.FindUnenforced(change).Refuse()
		if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%q: refusal is %v, expected %q", c.proposal, err, c.refusal)
		}
		if findings := tree.Check(change, tree); findings.Failed() {
			t.Errorf("%q: check fails: %v", c.proposal, findings)
		}
	}
}

// The limits are those of docs/formats.md. Each input passes at the limit, and fails one past it with a message that names it.
func TestDocumentedLimits(t *testing.T) {
	parse := func(content string) error {
		_, err := markdown.Parse("a.md", []byte(content))
		return err
	}
	for _, c := range []struct {
		limit   int
		message string
		check   func(count int) error
	}{
		{8 << 20, "8 MiB", func(count int) error { return parse(strings.Repeat("a", count)) }},
		{200_000, "200000 lines", func(count int) error { return parse(strings.Repeat("a\n", count)) }},
		{200_000, "200000 lines", func(count int) error { return parse(strings.Repeat("a\n", count-1) + "a") }},
		{50_000, "50000 headings", func(count int) error { return parse(strings.Repeat("## a\n", count)) }},
		{32, "32 deep", func(count int) error { return parse(strings.Repeat("- ", count) + "a") }},
		{200, "200 bytes", func(count int) error { return CheckName(strings.Repeat("a", count)) }},
		{1 << 20, "1 MiB", func(count int) error {
			_, err := config.Parse([]byte(strings.Repeat("#", count)))
			return err
		}},
		{16, "16 deep", func(count int) error {
			_, err := newTestTree(t, files.Edits{"clp/specs/" + strings.Repeat("a/", count) + "spec.md": []byte("# a\n")}).CheckAll()
			return err
		}},
		{16, "16 deep", func(count int) error {
			return newTestTree(t, files.Edits{"clp/changes/c/specs/" + strings.Repeat("a/", count) + "spec.md": []byte("# a\n")}).FindChange("c").Findings.Refuse()
		}},
	} {
		if err := c.check(c.limit); err != nil {
			t.Errorf("%s: at the limit: %v", c.message, err)
		}
		if findings := finding.Of(c.check(c.limit + 1)); len(findings) == 0 || !strings.Contains(findings[0].Message+findings[0].Fix, c.message) {
			t.Errorf("%s: past the limit: %v", c.message, findings)
		}
	}
}
