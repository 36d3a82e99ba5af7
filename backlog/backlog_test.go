package backlog

import (
	"strings"
	"testing"

	"clp/spec"
)

const sample = "# Backlog\n\n| Requirement | Boundary | Status | Owner |\n|---|---|---|---|\n| A | orders | TODO | me |\n| B | orders | In Progress (b) | you |\n| C | orders | done | |\n\n" +
	"## orders\n\n### Requirement: A\nIt holds.\n\n## Notes\n\n- first\n"

func parseBacklog(t *testing.T, content string) *Backlog {
	t.Helper()
	keywords, _ := spec.NewKeywords(nil)
	b, err := Parse(keywords, "backlog.md", []byte(content))
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func applyMoves(t *testing.T, b *Backlog, note string, moves ...Move) *Backlog {
	t.Helper()
	content, err := b.Apply(moves, strings.Fields(note)...)
	if err != nil {
		t.Fatal(err)
	}
	return parseBacklog(t, string(content))
}

func newTodoMove(name, body string) Move {
	return Move{To: Row{name, "stock", Todo, ""}, Body: spec.FormatRequirement(name, body)}
}

func TestMergeKeepsEditsFromBothSides(t *testing.T) {
	old := parseBacklog(t, sample)
	next := applyMoves(t, old, "theirs", Move{To: Row{"B", "orders", Done, ""}}, newTodoMove("X | Y", "Theirs."))
	local := applyMoves(t, old, "mine", Move{To: Row{"A", "orders", Aligning, "a"}}, newTodoMove("Z", "Mine."))
	merged, err := local.Merge(old, next)
	if err != nil {
		t.Fatal(err)
	}
	for _, expected := range []string{"| A | orders | aligning (a) | me |", "| B | orders | done | you |", `| X \| Y | stock | todo |`, "Theirs.", "Mine.", "- first\n- mine\n- theirs\n"} {
		if !strings.Contains(string(merged), expected) || parseBacklog(t, string(merged)).Findings != nil {
			t.Errorf("does not contain %q:\n%s", expected, merged)
		}
	}
	if strings.Contains(string(merged), "## orders") {
		t.Errorf("the empty section was not removed:\n%s", merged)
	}
}

func TestMergeRefusesToOverwriteEditedBody(t *testing.T) {
	old := parseBacklog(t, sample)
	taken := applyMoves(t, old, "", Move{To: Row{"A", "orders", InProgress, "a"}})
	if _, err := parseBacklog(t, strings.Replace(sample, "It holds.", "It holds, always.", 1)).Merge(old, taken); err == nil {
		t.Error("the edit was lost")
	}
}

func TestMergeKeepsCustomCells(t *testing.T) {
	old := parseBacklog(t, sample)
	edited, deleted := parseBacklog(t, strings.Replace(sample, "done | |", "done | kim |", 1)), applyMoves(t, old, "", Move{From: KeyOf("orders", "C")})
	renamed := parseBacklog(t, strings.Replace(sample, "| C |", "| D |", 1))
	for _, sides := range [][2]*Backlog{{edited, deleted}, {deleted, edited}} {
		if merged, err := sides[0].Merge(old, sides[1]); err == nil {
			t.Errorf("the cell was lost:\n%s", merged)
		}
	}
	for _, sides := range [][2]*Backlog{{edited, renamed}, {renamed, edited}} {
		if merged, err := sides[0].Merge(old, sides[1]); !strings.Contains(string(merged), "| D | orders | done | kim |") {
			t.Errorf("the cell did not follow: %v\n%s", err, merged)
		}
	}
}

func TestApplyMovesBodyToNewBoundary(t *testing.T) {
	move := newTodoMove("Z", "It holds.")
	move.From = KeyOf("orders", "A")
	if b := applyMoves(t, parseBacklog(t, sample), "", move); b.Findings != nil || b.Find(move.To.Key()).Body.Text() != move.Body {
		t.Errorf("findings: %v", b.Findings)
	}
}

func TestParseErrorsBlockEdits(t *testing.T) {
	for code, edit := range map[string][2]string{
		"backlog-status": {"done", "nearly"}, "backlog-repeat": {"| C |", "| a |"}, "backlog-row": {"| C | orders", "| C | "},
		"backlog-no-row": {"Requirement: A", "Requirement: D"}, "two-places": {"## Notes", "### Requirement: a\nAgain.\n## Notes"},
	} {
		b := parseBacklog(t, strings.Replace(sample, edit[0], edit[1], 1))
		if _, err := b.Apply(nil, "note"); len(b.Findings) != 1 || b.Findings[0].Code != code || err == nil {
			t.Errorf("expected %s and no edit, got %v", code, b.Findings)
		}
	}
}

// Adding to any valid backlog preserves every row, body and note.
func FuzzAdd(f *testing.F) {
	f.Add(sample)
	f.Add(strings.ReplaceAll(sample, "\n", "\r\n"))
	keywords, _ := spec.NewKeywords(nil)
	f.Fuzz(func(t *testing.T, content string) {
		old, err := Parse(keywords, "backlog.md", []byte(content))
		if err != nil || old.Findings != nil || old.Find(KeyOf("stock", "Fresh")) != nil {
			return
		}
		written, err := old.Apply([]Move{newTodoMove("Fresh", "New.")}, "fresh")
		if err != nil {
			return
		}
		if moves, _ := parseBacklog(t, string(written)).Diff(old); len(moves) != 1 || moves[0].Body != newTodoMove("Fresh", "New.").Body {
			t.Fatalf("%+v\n%q", moves, written)
		}
	})
}
