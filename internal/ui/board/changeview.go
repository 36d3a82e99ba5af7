package board

import (
	"cmp"
	"slices"
	"strings"

	"clp/changes"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/lifecycle"
	"clp/internal/lifecycle/risk"
	"clp/internal/ui/decision"
	"clp/internal/ui/status"
	"clp/internal/workspace/approve"
	"clp/review"
)

// A changeView is all that the page shows of one change.
type changeView struct {
	Anchor, Name, Stage string
	Contract            *changes.Change
	// Status is set for an open change, and Landing for a landed one.
	Status  *status.Change
	Landing *lifecycle.Landing
	Waits   []lifecycle.Wait

	// Sections are what approval shows in the terminal, and MergeFacts what merge-gate shows.
	Sections   []decision.Section
	MergeFacts []decision.Fact
	// ContractErrors block approval or merging.
	ContractErrors finding.List

	Proofs []proof
	// Proven counts the tasks that the last verify proved, and WarningCount those of them with a red-first warning.
	Proven, WarningCount int
	Checks               []lifecycle.CheckResult
	Findings             finding.List
	Waivable             []lifecycle.Waivable
	Waivers              []lifecycle.Waiver
	Concerns             finding.List

	Verdict *review.Verdict
	// IsVerdictStale is set if the contract or the committed code has changed since the verdict.
	IsVerdictStale bool
	Remarks        []*remark
	Screens        *screenEvaluation

	Rating         risk.Rating
	Files          []codeFile
	Added, Removed int
	// Uncommitted names the files that would not merge as they are. They may contain secrets, so their content is not shown.
	Uncommitted []string
	// NoCodeReason is displayed if Files is empty.
	NoCodeReason string
}

func newChangeView(anchor string, request *approve.Request) *changeView {
	return &changeView{Anchor: anchor, Name: request.Change.Name, Contract: request.Change, Sections: decision.DescribeContract(request), NoCodeReason: "No code is committed yet."}
}

// describeOpen copies from the change's state, and derives nothing itself.
func (p *page) describeOpen(c *status.Change) *changeView {
	s, state := c.Snapshot, c.State
	view := newChangeView("change-"+c.Name, p.findRequest(c))
	view.Status, view.Stage, view.Waits, view.Rating = c, string(state.Stage), state.Waits, state.Rating
	view.ContractErrors, view.Concerns = state.ContractErrors, state.Concerns
	if state.Refusal == nil {
		view.MergeFacts = decision.DescribeLanding(s, state)
	}
	if state.LastResult != nil {
		view.addResult(state.LastResult)
	}
	if s.IsStarted() {
		p.addCommittedWork(view, c)
	}
	view.addProofs(s.Tasks(), state.LastResult)
	return view
}

// findRequest returns what approving the change would show. Only an edited contract needs git's history for that.
func (p *page) findRequest(c *status.Change) *approve.Request {
	s := c.Snapshot
	if c.Stage == lifecycle.StageEdited || s.Change.Stage() == changes.Edited {
		request, err := approve.NewRequest(p.w, c.Name)
		if err == nil {
			return request
		}
		p.Findings.Add(finding.Of(err).AsWarnings()...)
	}
	request := approve.Preview(s.Change, s.Merge())
	if c.Stage == lifecycle.StageDraft {
		request.Tasks, request.Losses = s.Tasks(), append(s.Merge().Losses(), s.Spec.FindReverts(s.Merge())...)
	}
	return request
}

func (v *changeView) addResult(result *lifecycle.VerifyResult) {
	v.Checks, v.Waivable = result.Checks, result.Waivable
	v.Findings = slices.DeleteFunc(slices.Clone(result.Findings), func(f finding.Finding) bool {
		return slices.ContainsFunc(result.Waivable, func(w lifecycle.Waivable) bool {
			return w.Finding.Code == f.Code && w.Finding.Location() == f.Location() && strings.Contains(f.Message, w.Finding.Message)
		})
	})
}

// addCommittedWork adds a started change's committed code, with its verdict and evaluation. Without a current one it uses the last, marked stale.
func (p *page) addCommittedWork(view *changeView, c *status.Change) {
	state, records := c.State, c.Records
	if count := len(records.Verdicts); count > 0 {
		view.IsVerdictStale = state.Verdict == nil
		view.setVerdict(cmp.Or(state.Verdict, &records.Verdicts[count-1]))
	}
	evaluation := state.Evaluation
	if count := len(records.Evaluations); evaluation == nil && count > 0 {
		evaluation = &records.Evaluations[count-1]
	}
	if evaluation != nil {
		view.Screens = newScreenEvaluation(evaluation, files.NewDir(records.Directory), ".")
		view.Screens.IsStale = state.Evaluation == nil
	}
	if diff, err := c.Snapshot.Committed.Diff(); p.warnOnError(err) {
		view.addCode(diff)
	}
	edits, err := c.Snapshot.ListUncommitted()
	p.warnOnError(err)
	for _, edit := range edits {
		view.Uncommitted = append(view.Uncommitted, p.w.ToProjectPath(edit.Path()))
	}
}

// OtherConcerns leaves out the reviewer's findings, which are shown with the verdict.
func (v *changeView) OtherConcerns() finding.List {
	if v.Verdict == nil {
		return v.Concerns
	}
	remarks := v.Verdict.ListFindings().AsWarnings()
	return slices.DeleteFunc(slices.Clone(v.Concerns), func(f finding.Finding) bool { return slices.Contains(remarks, f) })
}
