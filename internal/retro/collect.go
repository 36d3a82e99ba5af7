package retro

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"clp/changes"
	"clp/internal/finding"
	"clp/internal/gate/autonomy"
	"clp/internal/lifecycle"
	"clp/internal/secret"
	"clp/internal/storage"
	"clp/internal/text"
	"clp/internal/workspace"
	"clp/review"
)

// A failureLog retains the failures of changes whose records are deleted when they land.
type failureLog struct {
	Failures []Failure `json:"failures"`
}

const failureLogFile = "failures.json"

// logFailures adds a change's failures to the local log.
func logFailures(w *workspace.Workspace, change string) error {
	failures, err := readFailures(w, change)
	if len(failures) == 0 {
		return err
	}
	return errors.Join(err, storage.Update(w.State, failureLogFile, func(l *failureLog) error {
		l.Failures = removeDuplicates(append(l.Failures, failures...), nil)
		return nil
	}))
}

// removeDuplicates returns failures without duplicates and without those in retros.
func removeDuplicates(failures []Failure, retros []Retro) []Failure {
	visited := map[string]bool{}
	for _, r := range retros {
		for _, failure := range r.Failures {
			visited[failure.ID] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(failures), func(f Failure) bool {
		isDuplicate := visited[f.ID]
		visited[f.ID] = true
		return isDuplicate
	})
}

// ListUnassignedFailures returns the failures that no retro contains, oldest first.
func ListUnassignedFailures(w *workspace.Workspace, retros []Retro) ([]Failure, error) {
	failures, err := listDefects(w)
	if err != nil {
		return nil, err
	}
	logged, err := storage.Load[failureLog](w.State, failureLogFile)
	if err != nil {
		return nil, err
	}
	failures = append(failures, cmp.Or(logged, &failureLog{}).Failures...)
	locations, err := w.ListStartedLocations()
	for _, location := range locations {
		changeFailures, readErr := readFailures(w, location.Name)
		failures, err = append(failures, changeFailures...), errors.Join(err, readErr)
	}
	slices.SortStableFunc(failures, func(a, b Failure) int { return a.At.Compare(b.At) })
	return removeDuplicates(failures, retros), err
}

// readFailures reads the failures in a change's local records.
func readFailures(w *workspace.Workspace, change string) (failures []Failure, err error) {
	handoffs, handoffErr := lifecycle.OpenRecords(w, change).ListHandoffs()
	for _, record := range handoffs {
		// The failed review or evaluation that ended a loop is a failure already.
		if !slices.ContainsFunc(record.Failure, func(f finding.Finding) bool {
			return f.Code == review.CodeFailed || f.Code == lifecycle.CodeEvaluationFailed
		}) {
			failures = append(failures, convertHandoff(change, record))
		}
	}
	verdicts, reviewErr := lifecycle.OpenRecords(w, change).ListVerdicts()
	for _, verdict := range verdicts {
		failures = append(failures, convertVerdict(change, verdict)...)
	}
	evaluations, evaluationErr := lifecycle.OpenRecords(w, change).ListEvaluations()
	for _, record := range evaluations {
		for _, scenario := range record.ListFailed() {
			failures = append(failures, newFailure(FromEvaluation, change, record.Digest+scenario.ID, record.At, cmp.Or(scenario.Note, scenario.Title),
				fmt.Sprintf("%s %s scored %d, and needs %d", scenario.ID, scenario.Title, scenario.Score, record.Threshold)))
			failures[len(failures)-1].Screenshots = scenario.Screenshots
		}
	}
	return failures, errors.Join(handoffErr, reviewErr, evaluationErr)
}

// convertHandoff converts record to a failure. It omits the raw output of programs and agents, which may contain secrets, since a
// retro is committed.
func convertHandoff(change string, record lifecycle.Handoff) Failure {
	const maxLines = 10
	reason := stripQuotedOutput(record.Reason)
	summary, evidence := reason, []string{"handed off (" + string(record.Cause) + "): " + reason}
	identity := record.Reason
	for i, item := range record.Failure[:min(maxLines, len(record.Failure))] {
		evidence = append(evidence, stripQuotedOutput(item.String()))
		if i == 0 && record.Cause != lifecycle.CauseBlocked {
			summary, identity = stripQuotedOutput(item.Message), item.Message
		}
	}
	for i, attempt := range record.Tried[:min(maxLines, len(record.Tried))] {
		evidence = append(evidence, fmt.Sprintf("attempt %d: %s", i+1, stripQuotedOutput(attempt.Failure)))
	}
	failure := newFailure(FromHandoff, change, record.At.String(), record.At, identity, evidence...)
	failure.Summary = text.OneLine(summary)
	return failure
}

// quotedOutput matches the end of a message from where it quotes a program: after an agent's or a report's error, or on further lines.
var quotedOutput = text.Pattern(`(?s)(the agent failed|after its retries|report that clp can read): .*|\n.*`)

func stripQuotedOutput(message string) string { return quotedOutput().ReplaceAllString(message, "$1") }

func convertVerdict(change string, verdict review.Verdict) (failures []Failure) {
	if verdict.Passed() {
		return nil
	}
	remarks := verdict.ListFindings()
	if len(remarks) == 0 {
		remarks.Add(finding.New("review", "the review failed, with no finding"))
	}
	for _, remark := range remarks {
		failures = append(failures, newFailure(FromReview, change, verdict.Digest+remark.Location(), verdict.At, remark.Message, remark.Location(), "reviewed by "+verdict.By))
	}
	return failures
}

func listDefects(w *workspace.Workspace) (failures []Failure, err error) {
	if w.BaseTip == "" {
		return nil, nil
	}
	landings, err := autonomy.ListLandings(w)
	for _, landing := range landings {
		for _, defect := range landing.Defects {
			failures = append(failures, newFailure(FromDefect, landing.Change, string(defect.Kind)+defect.Commit, defect.At, defect.What,
				strings.TrimSpace(string(defect.Kind)+" by "+defect.By+" "+defect.Commit), "landed as "+landing.Archive))
		}
	}
	return failures, err
}

// Start opens a retro on the failures that match subject, a change name or a failure id, and on similar ones. A failure similar
// to one in an open retro joins that retro. only, unless empty, restricts the match to one source. It returns the retros that
// it opened or extended.
func Start(w *workspace.Workspace, subject string, only Source) (updated []Retro, err error) {
	attribution, err := workspace.NewAttribution(w.Repo)
	if err != nil {
		return nil, err
	}
	matches := func(f Failure) bool {
		return (f.ID == subject || text.Same(f.Change, subject)) && (only == "" || f.Source == only)
	}
	err = writeRetros(w, func(retros []Retro) ([]Retro, error) {
		failures, err := ListUnassignedFailures(w, retros)
		if err != nil {
			return nil, err
		}
		for _, group := range GroupFailures(failures) {
			if i := slices.IndexFunc(group, matches); i >= 0 {
				retros = assignGroup(retros, group[i], group, attribution)
			}
		}
		updated = slices.DeleteFunc(retros, func(r Retro) bool { return r.IsClosed() || !slices.ContainsFunc(r.Failures, matches) })
		return updated, nil
	})
	return updated, err
}

// assignGroup adds group to the open retro that matches primary, or else to a new retro.
func assignGroup(retros []Retro, primary Failure, group []Failure, attribution changes.Attribution) []Retro {
	for i, r := range retros {
		isSameEvent := func(f Failure) bool { return f.Change == primary.Change && f.Source == primary.Source && r.Cause == "" }
		if !r.IsClosed() && (slices.ContainsFunc(r.Failures, primary.isSimilarTo) || slices.ContainsFunc(r.Failures, isSameEvent)) {
			retros[i].Failures = slices.Concat(r.Failures, group)
			return retros
		}
	}
	prefix := primary.Change + "-" + string(primary.Source)
	name := prefix
	for n := 2; slices.ContainsFunc(retros, func(r Retro) bool { return text.Same(r.Name, name) }); n++ {
		name = fmt.Sprintf("%s-%d", prefix, n)
	}
	title := primary.Summary
	if primary.Source == FromEvaluation {
		title = text.OneLine(primary.Evidence[0]) + ": " + title
	}
	return append(retros, Retro{Name: name, Title: secret.Mask(title), Attribution: attribution, Failures: group})
}
