package loop

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clp/changes"
	"clp/internal/gate/mergegate"
	"clp/internal/git"
	"clp/internal/lifecycle"
	"clp/internal/secret"
	"clp/internal/text"
)

// getMessageFile returns where an agent writes a commit message, if the hooks accept none of clp's.
func (r *runner) getMessageFile() string {
	return filepath.Join(r.w.TemporaryDir(r.Change), "commit-message")
}

// listMessages returns the commit messages to try: clp's own, one in the form of Conventional Commits, and the agent's.
func (r *runner) listMessages(s *lifecycle.Snapshot, taskID string, isMerge bool) []string {
	const maxSubjectWidth = 72
	commitType, subject, body := "fix", "Fix "+r.Change, ""
	tasks := s.Tasks()
	if isMerge {
		commitType, subject = "chore", fmt.Sprintf("Merge %s into %s", r.w.Settings.Base, r.w.GetBranchName(r.Change))
	} else if index := slices.IndexFunc(tasks, func(t changes.Task) bool { return t.ID == taskID }); index >= 0 {
		task := tasks[index]
		commitType, subject, body = "feat", text.OneLine(task.Title), fmt.Sprintf("\n\nTask %s of %s passes.", task.ID, r.Change)
		if task.Refactoring {
			commitType = "refactor"
		}
	}
	conventional := text.Truncate(commitType+": "+strings.TrimRight(strings.ToLower(subject), "."), maxSubjectWidth)
	messages := []string{subject + body, conventional + body}
	if content, _ := os.ReadFile(r.getMessageFile()); strings.TrimSpace(string(content)) != "" {
		messages = append(messages, secret.Mask(strings.TrimSpace(string(content))))
	}
	return messages
}

// chooseMessage returns the first of messages that the hooks accept, as they leave it, with the agent's trailer.
func (r *runner) chooseMessage(s *lifecycle.Snapshot, hooks *git.CommitHooks, tree string, messages []string) (message string, err error) {
	settings := r.w.Settings.Agent
	trailer := mergegate.TrailerAI + ": " + text.OneLine(cmp.Or(settings.Client, "agent command")+" "+settings.Model) + "\n"
	if hooks == nil {
		return messages[0] + "\n\n" + trailer, nil
	}
	for _, candidate := range messages {
		message, err = hooks.RunMessageHooks(tree, candidate+"\n\n"+trailer)
		if _, rejected := errors.AsType[*git.HookError](err); !rejected {
			break
		}
	}
	if !strings.Contains(message, trailer) { // the track record reads it
		message += "\n" + trailer
	}
	return message, r.convertHookError(s, err,
		"the files pass, so leave them; write a commit message that the hook accepts to "+r.getMessageFile()+", and clp commits with it")
}
