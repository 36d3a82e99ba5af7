package txn

import "clp/internal/finding"

// RequireIdle refuses while a stopped git operation in any checkout involves one of branches.
// Continuing or aborting that operation would overwrite an update of the branch.
func (w Writer) RequireIdle(branches ...string) error {
	for _, branch := range branches {
		operation, err := w.Git.FindOperation(w.CommonDir, branch)
		if err != nil {
			return err
		}
		if operation == nil {
			continue
		}
		fix := "finish it there or run git " + operation.Command + " --abort"
		if operation.Command == "bisect" {
			fix = "run git bisect reset there"
		}
		return finding.New("git-busy", "cannot update %s: git %s is in progress in %s", branch, operation.Command, operation.Dir).
			WithFix("%s, and run the command again", fix).Refuse()
	}
	return nil
}

// listBranches returns the branches that the plan moves, renames or deletes.
func (p *Plan) listBranches() (branches []string) {
	if p.RefUpdate != nil {
		branches = append(branches, p.RefUpdate.Branch)
	}
	if p.Cleanup != nil {
		branches = append(branches, p.Cleanup.Branch)
	}
	return branches
}
