package mergegate

import (
	"fmt"
	"strings"

	"clp/changes"
	"clp/internal/markdown"
	"clp/internal/secret"
)

// formatPullRequest returns a pull request's description. Users' text is fenced, so that it is not rendered as Markdown.
func (a *Assessment) formatPullRequest(change *changes.Change, merge *changes.Merge) []byte {
	var out strings.Builder
	writeSection := func(title string, lines ...string) {
		if content := strings.TrimSpace(strings.Join(lines, "\n")); content != "" {
			fmt.Fprintf(&out, "\n## %s\n\n%s\n", title, markdown.WrapInFence("text", secret.Mask(content)))
		}
	}
	fmt.Fprintf(&out, "# %s\n", a.Change)
	writeSection("Proposal", change.Proposal.WithoutInterview())
	contract := merge.Summary()
	for _, delta := range change.Deltas {
		contract = append(contract, "", markdown.ToLF(delta.Doc.Text))
	}
	writeSection("Contract", contract...)
	var proofs, concerns []string
	for _, proof := range a.Proofs {
		proofs = append(proofs, fmt.Sprintf("%s %s %s: %s", proof.Status, proof.ID, proof.Title, proof.Summary()))
	}
	for _, concern := range a.Concerns {
		concerns = append(concerns, concern.String())
	}
	writeSection("Proof", proofs...)
	writeSection("Verdict", a.Verdict.Verdict+", by "+a.Verdict.By)
	if a.Evaluation != nil {
		writeSection("Screens", a.Evaluation.Summary())
	}
	writeSection("Risk", a.String()+", at autonomy "+a.Autonomy)
	writeSection("Concerns", concerns...)
	return []byte(out.String())
}
