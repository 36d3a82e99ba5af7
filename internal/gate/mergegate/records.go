package mergegate

import (
	"errors"
	"slices"
	"strings"

	"clp/changes"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/git"
	"clp/internal/lifecycle"
	"clp/internal/runner/evaluation"
	"clp/internal/workspace"
)

// TrailerAI is the trailer of a commit that clp makes of an agent's work.
const TrailerAI = "Assisted-by"

func isAgentCommit(commit git.Commit) bool {
	agentNames := []string{"anthropic.com", "openai.com", "cursor.com", "cursoragent", "codex", "gemini", "copilot", "[bot]", "aider"}
	return len(slices.Concat(commit.Trailers(TrailerAI), commit.Trailers("Generated-by"))) > 0 ||
		slices.ContainsFunc(commit.Trailers("Co-authored-by"), func(author string) bool {
			return slices.ContainsFunc(agentNames, func(name string) bool { return strings.Contains(strings.ToLower(author), name) })
		})
}

// touchesCode reports whether commit changes a file outside the spec tree.
func touchesCode(w *workspace.Workspace, commit git.Commit) bool {
	return slices.ContainsFunc(commit.Files, func(name string) bool { return !w.ContainsPath(w.ToProjectPath(name)) })
}

// listWorkCommits returns the commits of the branch that change code, oldest first.
func listWorkCommits(w *workspace.Workspace, s *lifecycle.Snapshot) ([]lifecycle.WorkCommit, error) {
	agentCommits, err := lifecycle.OpenRecords(w, s.Name).AgentCommits().Load()
	if err != nil {
		return nil, err
	}
	commits, err := w.Git.ListNonMergeCommits(s.BaseTip, s.Head)
	work := []lifecycle.WorkCommit{}
	for _, commit := range commits {
		if touchesCode(w, commit) { // a bookkeeping trailer could be copied, so the paths decide
			work = append(work, lifecycle.WorkCommit{ID: commit.ID, AI: isAgentCommit(commit) || agentCommits != nil && slices.Contains(agentCommits.IDs, commit.ID)})
		}
	}
	return work, err
}

// stripConcernOutput returns concerns without their details, which quote programs. A waiver's detail is the person's reason.
func stripConcernOutput(concerns finding.List) finding.List {
	concerns = slices.Clone(concerns)
	for i := range concerns {
		if concerns[i].Code != "waived" {
			concerns[i].Detail = ""
		}
	}
	return concerns
}

func stripCheckOutput(checks []lifecycle.CheckResult) []lifecycle.CheckResult {
	checks = slices.Clone(checks)
	for i := range checks {
		checks[i].ReportError = ""
	}
	return checks
}

func stripStepOutput(proofs []lifecycle.Proof) []lifecycle.Proof {
	proofs = slices.Clone(proofs)
	for i, proof := range proofs {
		if proof.Steps != nil {
			result := *proof.Steps
			result.Steps = slices.Clone(result.Steps)
			for j := range result.Steps {
				result.Steps[j].Mismatch = ""
			}
			proofs[i].Steps = &result
		}
	}
	return proofs
}

// buildRecords returns the record files for the archived directory. They are committed, so program output is stripped.
func (a *Assessment) buildRecords(w *workspace.Workspace, archive *changes.ArchivePlan, merged *lifecycle.VerifyResult, approved bool) (files.Edits, error) {
	s := a.Snapshot
	attribution, err := workspace.NewAttribution(w.Repo)
	if err != nil {
		return nil, err
	}
	commits, err := listWorkCommits(w, s)
	if err != nil {
		return nil, err
	}
	progress := lifecycle.Progress{Tasks: []lifecycle.Feature{}}
	for _, task := range s.Tasks() {
		if merged.Proof(task.ID) != nil {
			progress.Tasks = append(progress.Tasks, lifecycle.Feature{Task: task, State: lifecycle.Passing, Evidence: a.State.Pass.TaskEvidence(task.ID)})
			progress.Tasks[len(progress.Tasks)-1].Evidence.Commit = s.Head
		}
	}
	ledger, err := lifecycle.ReadLedger(w.TreeAt(s.BaseTip))
	proofs := slices.DeleteFunc(slices.Clone(merged.Proofs), func(p lifecycle.Proof) bool { return p.Canon && len(ledger[p.CanonID].IDs) > 0 })
	records, dir := files.Edits{}, archive.Dir
	lifecycle.ArchivedTasks.Write(records, dir, &progress)
	lifecycle.ArchivedEvidence.Write(records, dir, &lifecycle.Evidence{Commit: s.Head, Base: s.BaseTip, Checks: stripCheckOutput(merged.Checks), Proofs: stripStepOutput(proofs)})
	lifecycle.ArchivedVerdict.Write(records, dir, a.Verdict)
	lifecycle.ArchivedLanding.Write(records, dir, &lifecycle.Landing{
		Change: s.Name, Kind: a.Kind, Attribution: attribution, Automatic: !approved, Autonomy: a.Autonomy, Rating: a.Rating, GitignoreGlobs: true,
		Concerns: stripConcernOutput(a.Concerns), Base: s.BaseTip, Head: s.Head, Commits: commits,
	})
	lifecycle.ArchivedWaivers.Write(records, dir, nil)
	if waivers := lifecycle.ListNeededWaivers(a.State.Pass, merged); len(waivers.Waivers)+len(waivers.Inherited) > 0 {
		lifecycle.ArchivedWaivers.Write(records, dir, &waivers)
	}
	return records, errors.Join(err, evaluation.AddToArchive(a.Evaluation, lifecycle.OpenRecords(w, s.Name), archive, records))
}
