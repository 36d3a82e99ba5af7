package guard

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clp/internal/agent"
	"clp/internal/finding"
)

const (
	approvalFile = "approval.json"
	// changeMarker, in a worktree's git directory, names the change that the worktree is for.
	changeMarker = "clp-change.json"
)

var (
	canonRefusal = finding.Finding{
		Code: "guard-canon", Message: "canon changes only when a change lands",
		Fix: "put the new wording in a change's delta (clp align <change> --draft), or note it with clp backlog note",
	}
	glossaryRefusal = finding.Finding{
		Code: "guard-glossary", Message: "only a person's approval changes the glossary",
		Fix: "propose the term: clp glossary propose <term> --change <change> --meaning <text> --code-name <name>",
	}
	intentRefusal = finding.Finding{
		Code: "guard-intent", Message: "the intent belongs to the person",
		Fix: "tell them what you would change, or note it with clp backlog note",
	}
	settingsRefusal = finding.Finding{
		Code: "guard-settings", Message: "these settings evaluate your work, so only the person changes them",
		Fix: "tell them what you would change; if it stops the work, run clp task block",
	}
	archiveRefusal = finding.Finding{
		Code: "guard-archive", Message: "the archive is the record of closed changes",
		Fix: "open a new change with clp align <change> --draft",
	}
	contractRefusal = finding.Finding{
		Code: "guard-contract", Message: "this contract is approved, and only the person amends it",
		Fix: "make the code meet it; if that cannot be done, say why with clp task block",
	}
	recordRefusal = finding.Finding{
		Code: "guard-record", Message: "clp alone writes its records",
		Fix: "use clp task, clp verify or clp land; to drop a change, ask the person to run clp abandon",
	}
	hooksRefusal = finding.Finding{
		Code: "guard-hooks", Message: "the hooks and the client's settings belong to the person",
		Fix: "tell them what you would change; if it stops the work, run clp task block",
	}
	orchestratorRefusal = finding.Finding{
		Code: "guard-orchestrator", Message: "the orchestrator writes drafts and the backlog, never code",
		Fix: "open a change with clp align <change> --draft, and once it is approved dispatch it with clp run",
	}
)

// A protectedPath is a file or directory tree that no agent may write.
type protectedPath struct {
	path    string
	refusal finding.Finding
}

func (p Project) listProtectedPaths() []protectedPath {
	var paths []protectedPath
	add := func(dir, name string, refusal finding.Finding) {
		if dir != "" {
			path := filepath.Join(dir, name)
			paths = append(paths, protectedPath{path, refusal}, protectedPath{resolveSymlinks(path), refusal})
		}
	}
	add(p.Root, "specs", canonRefusal)
	add(p.Root, "glossary.md", glossaryRefusal)
	add(p.Root, "intent.md", intentRefusal)
	add(p.Root, "record", recordRefusal)
	add(p.Root, "parts.json", recordRefusal)
	add(p.Root, "changes/archive", archiveRefusal)
	add(p.Dir, settingsFile, settingsRefusal)
	add(p.GitCommonDir, "clp", recordRefusal)
	if p.Dir != "" {
		// User-level settings can also disable a project's hooks.
		home, _ := os.UserHomeDir()
		for _, dir := range slices.Compact([]string{p.Dir, p.Checkout, home}) {
			for _, client := range agent.Clients() {
				for _, name := range client.Protected {
					add(dir, name, hooksRefusal)
				}
			}
		}
	}
	return paths
}

// A policy is a project with its protected paths.
type policy struct {
	Project
	protectedPaths []protectedPath
}

// findRefusal returns the finding for a write to path, whose symlinks must be resolved.
func (p *policy) findRefusal(path string) (refusal finding.Finding, isRefused bool) {
	for _, protected := range p.protectedPaths {
		if _, isInside := relativizePath(protected.path, path); isInside {
			return protected.refusal, true
		}
	}
	name := foldName(filepath.Base(path))
	if _, isInside := relativizePath(p.GitCommonDir, path); isInside && name == changeMarker {
		return recordRefusal, true
	}
	// A nested clp.yaml would define another project, with other rules.
	if _, isInside := relativizePath(p.Dir, path); isInside && name == settingsFile {
		return settingsRefusal, true
	}
	segments, _ := p.relativizeToRoot(path, "changes")
	if len(segments) < 2 {
		return refusal, false
	}
	switch entryName := foldName(segments[1]); entryName {
	case "proposal.md", "design.md", "specs", ".openspec.yaml":
		return contractRefusal, p.isApproved(segments[0])
	default:
		return recordRefusal, len(segments) == 2 && strings.HasSuffix(entryName, ".json")
	}
}

func (p Project) relativizeToRoot(path, name string) (segments []string, isInside bool) {
	if p.Root == "" {
		return nil, false
	}
	return relativizePath(filepath.Join(p.Root, name), path)
}

func (p Project) listChangeDirs() []string {
	if p.Root == "" {
		return nil
	}
	return listChildren(filepath.Join(p.Root, "changes"))
}

func (p Project) isApproved(change string) bool {
	return slices.ContainsFunc(p.listChangeDirs(), func(dir string) bool {
		return isSameName(filepath.Base(dir), change) && pathExists(filepath.Join(dir, approvalFile))
	})
}

// listExistingPaths returns an existing path for each protected item that removing a directory could delete.
func (p *policy) listExistingPaths() []string {
	var paths []string
	for _, protected := range p.protectedPaths {
		paths = append(paths, protected.path)
	}
	for _, change := range p.listChangeDirs() {
		paths = append(paths, listChildren(change)...)
	}
	if p.GitCommonDir != "" {
		for _, worktree := range listChildren(filepath.Join(p.GitCommonDir, "worktrees")) {
			paths = append(paths, filepath.Join(worktree, changeMarker))
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !pathExists(path) })
}

// isCode reports whether a path is in the checkout and is neither a change's draft nor the backlog.
func (p Project) isCode(path string) bool {
	_, inCheckout := relativizePath(cmp.Or(p.Checkout, p.Dir), path)
	_, inDrafts := p.relativizeToRoot(path, "changes")
	_, isBacklog := p.relativizeToRoot(path, "backlog.md")
	return inCheckout && !inDrafts && !isBacklog
}
