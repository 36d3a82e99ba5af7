// Package guard decides whether an agent's tool call may run. It refuses writes to files that a person or clp owns, and
// person-only commands.
//
// It runs before every edit, so it starts no process. It blocks the commands that agents commonly use; a script can still write
// anywhere, and verify detects that.
package guard

import (
	"io"
	"path/filepath"
	"slices"

	"clp/internal/agent"
	"clp/internal/files"
	"clp/internal/finding"
)

// Check returns the refusal of event, or nil. project contains the agent's working directory; other projects and checkouts of the
// same repository are located from the written paths.
func Check(project Project, event agent.Event) error {
	e := &evaluator{project: project, isOrchestrator: event.IsOrchestrator, policies: map[Project]*policy{}}
	for _, path := range event.Writes {
		e.checkWrite(resolveToolPath(event.Dir, path))
	}
	if event.MatchesPathSuffix && !slices.ContainsFunc(event.Writes, func(path string) bool { return pathExists(resolveToolPath(event.Dir, path)) }) {
		e.refuse(finding.New("guard-path", "the file does not exist, and the tool would edit another file with the same path suffix").
			At(event.Writes[0], 0).WithFix("give the file's full path"))
	}
	if event.IsPowerShell {
		newShell(e, event.Dir).evaluatePowerShell(event.Command)
	} else if event.Command != "" {
		newShell(e, event.Dir).evaluateScript(event.Command)
	}
	return e.refusal
}

// HandleHook returns the response to the pre-tool event on stdin. It refuses an unreadable payload.
func HandleHook(stdin io.Reader) agent.HookResponse { return newResponse(checkPayload(stdin)) }

func checkPayload(stdin io.Reader) (err error) {
	defer finding.Recover(&err)
	event, err := agent.ReadEvent(stdin)
	if err != nil || agent.IsPartDisabled("guard") {
		return err
	}
	return Check(Locate(event.Dir), event)
}

// newResponse converts the result of Check, or any other error, to a hook response.
func newResponse(err error) agent.HookResponse {
	if err == nil {
		return agent.HookResponse{}
	}
	first := finding.Of(err)[0]
	reason := "clp guard: " + first.String()
	if first.Fix != "" {
		reason += "\nInstead: " + first.Fix
	}
	return agent.HookResponse{Block: true, Reason: reason}
}

// An evaluator records the first refusal of one tool call.
type evaluator struct {
	project        Project
	isOrchestrator bool
	policies       map[Project]*policy
	refusal        error
	// stepCount and iterationCount measure the work spent on one command line.
	stepCount, iterationCount int
}

func (e *evaluator) refuse(f finding.Finding) {
	if e.refusal == nil {
		f.Severity = finding.SeverityError
		e.refusal = f.Refuse()
	}
}

// checkWrite checks a write to path, and to its target if path is a symlink.
func (e *evaluator) checkWrite(path string) {
	if e.refusal != nil {
		return
	}
	entry, target := resolveParent(path), resolveSymlinks(path)
	e.checkPath(entry)
	if target != entry {
		e.checkPath(target)
	}
}

// checkTree checks the recursive removal or replacement of path, which does not affect a symlink's target. isAffected, unless nil,
// selects the affected descendants by their relative path.
func (e *evaluator) checkTree(path string, isAffected func(relativePath string) bool) {
	path = resolveParent(path)
	e.checkPath(path)
	if e.refusal != nil || !files.IsDir(path) {
		return
	}
	for _, rules := range e.findPolicies(path) {
		for _, protectedPath := range rules.listExistingPaths() {
			if segments, isInside := relativizePath(path, protectedPath); isInside && (isAffected == nil || isAffected(filepath.Join(segments...))) {
				e.checkPath(protectedPath)
			}
		}
	}
}

// checkPath requires a path whose parent directory has no unresolved symlink.
func (e *evaluator) checkPath(path string) {
	if e.refusal != nil {
		return
	}
	for _, rules := range e.findPolicies(path) {
		if refusal, isRefused := rules.findRefusal(path); isRefused {
			e.refuse(refusal.At(rules.formatPath(path), 0))
		}
		if e.isOrchestrator && rules.isCode(path) {
			e.refuse(orchestratorRefusal.At(rules.formatPath(path), 0))
		}
	}
}

// findPolicies returns the policies that apply to path: that of its nearest project, and that of the agent's project.
func (e *evaluator) findPolicies(path string) []*policy {
	if !files.IsDir(path) {
		path = filepath.Dir(path)
	}
	agentPolicy, nearest := e.loadPolicy(e.project), Locate(path)
	if nearest == e.project || e.project.Dir != "" && nearest.GitCommonDir != e.project.GitCommonDir {
		return []*policy{agentPolicy}
	}
	return []*policy{e.loadPolicy(nearest), agentPolicy}
}

func (e *evaluator) loadPolicy(p Project) *policy {
	if e.policies[p] == nil {
		e.policies[p] = &policy{p, p.listProtectedPaths()}
	}
	return e.policies[p]
}
