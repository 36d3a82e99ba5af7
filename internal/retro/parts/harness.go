package parts

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clp/internal/agent"
	"clp/internal/agent/actor"
	"clp/internal/config"
	"clp/internal/files"
	"clp/internal/loop/taskprompt"
	"clp/internal/retro"
	"clp/internal/text"
)

// A harness instruments a sandbox so that each part writes a marker file when it is used, and any one part can be disabled.
type harness struct {
	*retro.Sandbox
	parts  []Part
	prompt *taskprompt.Prompt
	// markerDir contains the markers and captured prompts of the current run.
	markerDir string
}

const (
	// markerProgram writes the marker of the part whose index is its argument.
	markerProgram = "clp-trial-marker"
	// captureScript is sourced before an agent or reviewer starts. It copies the prompt, and
	// puts the sandbox's clp first on PATH again, so that the hooks run it.
	captureScript        = "clp-trial-capture"
	passingReviewCommand = `cat >/dev/null; echo '{"verdict":"pass","findings":[]}'`
	reviewPromptPrefix   = "# Review of "
)

func newHarness(sandbox *retro.Sandbox, parts []Part) (h *harness, err error) {
	h = &harness{Sandbox: sandbox, parts: parts, markerDir: filepath.Join(sandbox.Bin, "markers")}
	if h.prompt, err = taskprompt.Read(sandbox.Files(), sandbox.Settings.Root); err != nil {
		return nil, err
	}
	executable, err := h.copyExecutable()
	if err != nil {
		return nil, err
	}
	markerDir := text.ShellQuote(h.markerDir)
	err = errors.Join(
		h.WriteProgram(markerProgram, `: >`+markerDir+`/"$1"`),
		h.WriteProgram(captureScript, fmt.Sprintf(`PATH=%s:$PATH; if [ -n "$%s" ]; then clp_prompt=$(mktemp %s/prompt.XXXXXX) && cat >"$clp_prompt" && exec <"$clp_prompt"; fi`,
			text.ShellQuote(h.Bin), actor.StartedByClp, markerDir)),
		h.WriteProgram("clp", fmt.Sprintf(`if [ "$1" = guard ]; then %s fi; exec %s "$@"`,
			h.buildMarkerCommand(guardPart), text.ShellQuote(executable))))
	for _, client := range config.ClientNames {
		if program := findInPath(client); program != "" {
			err = errors.Join(err, h.WriteProgram(client, h.buildCaptureCommand()+"exec "+text.ShellQuote(program)+` "$@"`))
		}
	}
	return h, err
}

// copyExecutable copies this executable to a separate directory, and returns its path. clp puts its directory first on an agent's
// PATH, so a client installed beside it would shadow the capturing wrapper.
func (h *harness) copyExecutable() (string, error) {
	executable := filepath.Join(h.Bin, "self", "clp")
	program, err := os.ReadFile(h.Self)
	return executable, errors.Join(err, os.Mkdir(filepath.Dir(executable), 0o700), os.WriteFile(executable, program, 0o700))
}

func findInPath(name string) string {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) && !info.IsDir() {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

func (h *harness) buildMarkerCommand(name string) string {
	return fmt.Sprintf("%s %d; ", markerProgram, indexOf(h.parts, name))
}

func (h *harness) buildCaptureCommand() string {
	return ". " + text.ShellQuote(filepath.Join(h.Bin, captureScript)) + "; "
}

// A variant is the git tree and the environment with which cases run.
type variant struct {
	tree string
	env  []string
}

// createVariant returns the variant that lacks the part disabled. The zero Part selects the full system.
func (h *harness) createVariant(disabled Part) (s variant, err error) {
	s.env = []string{agent.DisabledPartsVariable + "="}
	if disabled.BuiltIn {
		s.env[0] += disabled.passageName()
	}
	edits, err := h.buildEdits(disabled)
	if err != nil {
		return s, err
	}
	s.tree, err = h.CreateTree(h.buildSettings(disabled), edits)
	return s, err
}

func (h *harness) buildSettings(disabled Part) map[string]any {
	checks := []map[string]string{}
	for _, check := range h.Settings.Checks {
		if name := getCheckPartName(check); name != disabled.Name {
			checks = append(checks, map[string]string{"name": check.Name, "run": h.buildMarkerCommand(name) + check.Run, "report": check.Report, "timeout": check.Timeout.String()})
		}
	}
	settings := map[string]any{"checks": checks}
	for key, command := range map[string]string{"agent.command": h.Settings.Agent.Command, "review.command": h.Settings.Review.Command} {
		if command != "" {
			settings[key] = h.buildCaptureCommand() + command
		}
	}
	if disabled.Name == reviewPart {
		settings["review.command"], settings["review.client"], settings["review.args"] = passingReviewCommand, "", []string{}
	}
	return settings
}

// buildEdits returns the edits that instrument the custom hooks and remove the part disabled.
func (h *harness) buildEdits(disabled Part) (files.Edits, error) {
	edits := files.Edits{}
	replace := func(part Part, replacement string) error {
		content, err := part.readFile(edits.Overlay(h.Files()))
		if err == nil {
			edits[part.File] = []byte(strings.ReplaceAll(content, text.Normalize(part.Text), replacement))
		}
		return err
	}
	for _, part := range h.parts {
		if part.File != "" && part.isObservable() && part.Name != disabled.Name {
			_ = replace(part, h.buildMarkerCommand(part.Name)+part.Text) // a hook that is missing writes no marker
		}
	}
	switch {
	case disabled.File == "":
		return edits, nil
	case disabled.Text == "":
		_, err := disabled.readFile(h.Files())
		edits[disabled.File] = nil
		return edits, err
	case disabled.Kind == Hook:
		return edits, replace(disabled, "true")
	}
	return edits, replace(disabled, "")
}

// isObservable reports whether a trial can detect the use of p. It cannot detect that a file is read.
func (p Part) isObservable() bool { return p.File == "" || p.Kind == Hook && p.Text != "" }

func (h *harness) clearMarkers() error {
	return errors.Join(os.RemoveAll(h.markerDir), os.Mkdir(h.markerDir, 0o700))
}

// listUsedParts returns the names of the parts that the last run used, and whether it prompted an agent or reviewer.
func (h *harness) listUsedParts() (names []string, prompted bool) {
	var tasks []string
	reviewed := false
	prompts, _ := filepath.Glob(filepath.Join(h.markerDir, "prompt.*"))
	for _, name := range prompts {
		if prompt, _ := os.ReadFile(name); strings.HasPrefix(string(prompt), reviewPromptPrefix) {
			reviewed = true
		} else {
			tasks = append(tasks, string(prompt))
		}
	}
	for i, part := range h.parts {
		_, statErr := os.Stat(filepath.Join(h.markerDir, fmt.Sprint(i)))
		isInPrompt := part.BuiltIn && part.Kind == Prompt && slices.Contains(h.prompt.Passages(), part.passageName()) &&
			slices.ContainsFunc(tasks, func(prompt string) bool {
				signature := h.prompt.FindSignature(part.passageName())
				return signature != "" && strings.Contains(prompt, signature)
			})
		if statErr == nil || isInPrompt || reviewed && part.Name == reviewPart {
			names = append(names, part.Name)
		}
	}
	return names, len(prompts) > 0
}
