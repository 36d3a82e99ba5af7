package stopgate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"clp/changes"
	"clp/internal/codediff"
	"clp/internal/finding"
	"clp/internal/lifecycle"
	"clp/internal/secret"
	"clp/internal/text"
	"clp/internal/workspace"
)

// FormatFailure formats failure for an agent, well under the 10,000 characters at which Codex truncates hook output.
func FormatFailure(failure finding.List) string {
	const maxLength, maxDetailLength = 6000, 2500
	var out strings.Builder
	for i, f := range failure {
		f.Detail = text.Truncate(secret.Mask(f.Detail), maxDetailLength)
		formatted := text.FormatFinding(f, func(_, content string) string { return content })
		if i > 0 && out.Len()+len(formatted) > maxLength {
			fmt.Fprintf(&out, "and %d more; clp verify shows them all\n", len(failure)-i)
			break
		}
		out.WriteString(text.Truncate(formatted, maxLength))
	}
	return out.String()
}

// addChangeDetails sets the task title, the edited contract's digest and the current diff in record.
func addChangeDetails(w *workspace.Workspace, record *lifecycle.Handoff) (err error) {
	const maxLength = 256 << 10
	defer finding.Recover(&err)
	s, err := lifecycle.LoadStarted(w, record.Change)
	if err != nil {
		return err
	}
	if s.Change.Stage() == changes.Edited {
		record.EditedContract = s.Change.Digest()
	}
	for _, task := range s.Tasks() {
		if task.ID == record.Task {
			record.TaskTitle = task.Title
		}
	}
	diff, err := readFullDiff(w, s)
	var out strings.Builder
	for _, file := range diff {
		if file.Binary || file.Generated || out.Len()+len(file.Patch) > maxLength {
			fmt.Fprintf(&out, "=== %s (not shown)\n", file.Heading())
		} else {
			fmt.Fprintf(&out, "=== %s\n%s", file.Heading(), file.Patch)
		}
	}
	secret.ScanDirectory(s.Worktree.Top)
	record.Diff = secret.Mask(out.String())
	return err
}

// readFullDiff returns the edits to the contract since its approval, then those to the rest of the spec tree, then the code.
func readFullDiff(w *workspace.Workspace, s *lifecycle.Snapshot) (codediff.Diff, error) {
	readDiff := func(from string, skip func(string) bool) (codediff.Diff, error) {
		return codediff.Read(w.Git, w.Objects, from, s.Working.Tree, codediff.Options{InProject: w.ToProjectPath, Skip: skip})
	}
	inChange := func(name string) bool { return strings.HasPrefix(name, s.Change.Dir+"/") }
	_, approved, _ := w.FindEffectiveApproval(s.Name, s.Head, s.MergeBase) // falls back to s.Head
	contract, contractErr := readDiff(cmp.Or(approved, s.Head), func(name string) bool { return !inChange(name) })
	canon, canonErr := readDiff(s.MergeBase, func(name string) bool { return !w.ContainsPath(name) || inChange(name) })
	code, err := s.Working.Diff()
	return slices.Concat(contract, canon, code), cmp.Or(err, contractErr, canonErr)
}
