package parts

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"clp/changes"
	"clp/internal/agent/actor"
	"clp/internal/codec"
	"clp/internal/config"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/loop/taskprompt"
	"clp/internal/retro"
	"clp/internal/text"
	"clp/internal/workspace"
	"clp/internal/workspace/write"
)

// Add registers one of the project's own parts, or states what a check assumes.
func Add(w *workspace.Workspace, decider actor.Actor, part Part) (Part, error) {
	if part.Permanent {
		if err := decider.RequirePerson("make a part permanent"); err != nil {
			return part, err
		}
	}
	parts, err := List(w)
	if err != nil {
		return part, err
	}
	if i := indexOf(parts, part.Name); i >= 0 {
		existing := parts[i]
		if existing.BuiltIn || existing.Kind == Check && part.File != "" {
			return part, finding.New("part-taken", "%s is already a part of clp or its settings", existing.Name).WithFix("choose another name").Invalid()
		}
		part.Name, part.Since = existing.Name, existing.Since // only a decision postpones the due date
		if part.File == "" {
			part.Kind, part.File, part.Text = existing.Kind, existing.File, existing.Text
		}
	} else {
		if part.Since.Attribution, err = workspace.NewAttribution(w.Repo); err != nil {
			return part, err
		}
		part.Since.Model = DescribeModel(w.Settings)
	}
	if part.Kind != Check || indexOf(parts, part.Name) < 0 {
		if err := part.validateLocation(w); err != nil {
			return part, err
		}
	}
	return part, saveParts(w, part)
}

// validateLocation requires that a custom part exists in p.File, since a trial must edit it there.
func (p *Part) validateLocation(w *workspace.Workspace) error {
	if !filepath.IsLocal(p.File) || p.Kind != Hook && p.Kind != Prompt && p.Kind != Reviewer {
		return finding.New("part-place", "%s is not a check in %s, so it needs a kind and a file in the project", p.Name, config.FileName).
			WithFix("give --kind hook, prompt or reviewer, and --file PATH").Invalid()
	}
	p.File = path.Clean(filepath.ToSlash(p.File))
	checkout, err := retro.FindCheckout(w)
	if err == nil {
		_, err = p.readFile(checkout.Files())
	}
	return err
}

// readFile returns the content of p.File, which must contain p.Text.
func (p Part) readFile(source files.Source) (string, error) {
	raw, err := source.Read(p.File)
	if err != nil {
		return "", err
	}
	content, err := text.Decode(p.File, raw)
	content = text.Normalize(content)
	if err == nil && (raw == nil || !strings.Contains(content, text.Normalize(p.Text))) {
		err = finding.New("part-missing", "the part %s is not in this file", p.Name).At(p.File, 0).
			WithFix("give its file and exact text with clp parts add, or drop it with clp parts remove").Invalid()
	}
	return content, err
}

// Decide records a person's decision on temporary parts, which then are not due for a quarter or until the model changes.
func Decide(w *workspace.Workspace, decider actor.Actor, names []string, decision Decision, reason string) (decided []Part, err error) {
	parts, err := List(w)
	if err != nil {
		return nil, err
	}
	attribution, err := workspace.AttributeDecision(w.Repo, decider)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		part, err := findPart(parts, name)
		if err != nil {
			return nil, err
		}
		if part.Permanent {
			return nil, finding.New("part-permanent", "%s is permanent, so there is nothing to decide", part.Name).WithFix("clp parts lists the temporary ones").Refuse()
		}
		part.Since, part.Due = Assessment{attribution, DescribeModel(w.Settings), decision, reason}, ""
		decided = append(decided, part)
	}
	return decided, saveParts(w, decided...)
}

// saveParts writes parts' entries to the registry.
func saveParts(w *workspace.Workspace, parts ...Part) error {
	checkout, err := retro.FindCheckout(w)
	if err != nil {
		return err
	}
	return write.EditFiles(w, checkout, "the list of parts", func(tree *changes.Tree) (files.Edits, error) {
		stored, err := codec.Read[registry](tree.Source, GetRegistryPath(w))
		stored = cmp.Or(stored, &registry{})
		for _, part := range parts {
			if i := indexOf(stored.Parts, part.Name); i >= 0 {
				stored.Parts[i] = part
			} else {
				stored.Parts = append(stored.Parts, part)
			}
		}
		return files.Edits{GetRegistryPath(w): codec.Encode(stored)}, err
	})
}

// DescribeRemoval returns the instruction for removing p manually.
func (p Part) DescribeRemoval(root string) string {
	switch {
	case p.Kind == Check:
		return "delete the check from " + config.FileName
	case p.Text != "":
		return "delete its text from " + p.File
	case p.File != "":
		return "delete " + p.File
	case p.Kind == Prompt:
		return fmt.Sprintf(`add {{define %q}}{{""}}{{end}} to %s`, p.passageName(), taskprompt.GetOverridePath(root))
	}
	return "delete the hook that runs clp guard from the client's settings; clp run still brings its own"
}
