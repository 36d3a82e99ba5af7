package verify

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"clp/backlog"
	"clp/changes"
	"clp/glossary"
	"clp/internal/codediff"
	"clp/internal/config"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/git"
	"clp/internal/text"
)

// checkProtectedFiles reports the edits to the spec tree that no approval or archive explains.
func (v *verifier) checkProtectedFiles() (finding.List, error) {
	edits, err := v.w.Git.Diff(v.MergeBase, v.Working.Tree, git.NoRenames, git.LiteralPathspec(v.w.ToRepositoryPath(v.w.Root)))
	if err != nil {
		return nil, err
	}
	var findings finding.List
	before, archived := v.w.TreeAt(v.MergeBase), files.Edits{}
	if v.ArchivedIn != "" {
		archived = v.Merge().Edits()
		findings.Add(v.checkArchivedCanon(archived)...)
	}
	for _, edit := range edits {
		name := v.w.ToProjectPath(edit.Path())
		_, explained := archived[name]
		relativePath, inOwnDirectory := files.CutDir(v.Change.Dir, name)
		switch {
		case !v.w.ContainsPath(name) && name != v.w.Root, explained, v.ArchivedIn != "" && strings.HasPrefix(name, v.ArchivedIn+"/"):
		case inOwnDirectory && edit.NewPath != "" && slices.Contains(changes.LandingRecords, relativePath):
			findings.Add(v.newEditFinding("record-touched", name, "only clp writes this record, and one written by hand proves nothing", "delete it"))
		case inOwnDirectory, v.hasEquivalentText(before, name):
		case name == v.w.BacklogFile():
			findings.Add(v.checkBacklog(before)...)
		case name == v.w.GlossaryFile():
			findings.Add(v.checkGlossary(before)...)
		case name == v.w.IntentFile():
			findings.Add(v.newEditFinding("intent-touched", name, "the branch changes the intent, which only a person edits, on the base", ""))
		case strings.HasPrefix(name, v.w.ChangesDir()+"/"):
			findings.Add(v.newEditFinding("change-touched", name, "the branch changes another change's files", ""))
		default:
			findings.Add(v.newEditFinding("canon-touched", name, "the branch changes canon, which changes only when a change is archived", ""))
		}
	}
	return findings, nil
}

// newEditFinding returns a finding for the protected file name. If fix is "", it suggests restoring or deleting the file.
func (v *verifier) newEditFinding(code, name, message, fix string) finding.Finding {
	defaultFix := "undo it: git restore --source " + git.AbbreviateID(v.MergeBase) + " -- " + text.ShellQuote(name)
	if id, _ := v.w.At(v.MergeBase).ID(name); id == "" {
		defaultFix = "delete it"
	}
	return finding.New(code, "%s", message).At(name, 0).WithFix("%s", cmp.Or(fix, defaultFix))
}

// hasEquivalentText reports whether a file differs from the merge-base's only in line endings or Unicode form.
func (v *verifier) hasEquivalentText(before *changes.Tree, name string) bool {
	original, _ := before.Source.Read(name)
	current, _ := v.SpecOnBranch.Source.Read(name)
	return original != nil && current != nil && path.Ext(name) == ".md" && text.Equivalent(original, current)
}

func (v *verifier) checkArchivedCanon(archived files.Edits) finding.List {
	var findings finding.List
	for name, expected := range archived {
		if current, _ := v.SpecOnBranch.Source.Read(name); !text.Equivalent(current, expected) {
			findings.Add(v.newEditFinding("canon-touched", name, "canon is not what archiving this change gives", "run clp land "+v.Name+" to archive it again"))
		}
	}
	return findings
}

// checkBacklog allows the change's own rows, new requirements to do, and new notes.
func (v *verifier) checkBacklog(before *changes.Tree) finding.List {
	original, originalErr := before.Backlog()
	current, currentErr := v.SpecOnBranch.Backlog()
	if err := cmp.Or(originalErr, currentErr); err != nil {
		return finding.Of(err)
	}
	changeKeys := v.Change.Keys()
	var findings finding.List
	reportEdit := func(description string) {
		findings.Add(v.newEditFinding("backlog-touched", current.File(), "the branch changes "+description, "undo that; a branch only adds, with clp backlog add and clp backlog note"))
	}
	moves, _ := current.Diff(original)
	for _, move := range moves {
		for _, key := range []backlog.Key{move.From, move.To.Key()} {
			previous := original.Find(key)
			switch {
			case key == backlog.Key{}, changeKeys[key], previous != nil && previous.Change == v.Name, previous == nil && move.To.State == backlog.Todo, previous != nil && previous.Equal(current.Find(key)):
			case previous != nil:
				reportEdit("the row or body of " + previous.Name)
			default:
				reportEdit("the row of " + move.To.Name)
			}
		}
	}
	if len(original.NotesExcept(current.Notes)) > 0 || original.ProseKey() != current.ProseKey() {
		reportEdit("notes or other text of the backlog")
	}
	return findings
}

// checkGlossary allows exactly the terms that were approved with the contract.
func (v *verifier) checkGlossary(before *changes.Tree) finding.List {
	original, originalErr := before.Glossary()
	current, currentErr := v.SpecOnBranch.Glossary()
	if err := cmp.Or(originalErr, currentErr); err != nil {
		return finding.Of(err)
	}
	allowed, _ := before.ListEffectiveTerms(v.Change)
	if len(current.Findings) == 0 && original.ProseKey() == current.ProseKey() && !slices.ContainsFunc(original.Terms(), func(t glossary.Term) bool { return !current.Has(t) }) &&
		!slices.ContainsFunc(current.Terms(), func(t glossary.Term) bool { return !slices.ContainsFunc(allowed, t.Equal) }) {
		return nil
	}
	return finding.List{v.newEditFinding("glossary-touched", current.File(), "the branch changes the glossary, which a term enters only when a person approves it",
		"undo the edit, and run clp glossary propose")}
}

func checkScope(c *changes.Change, diff codediff.Diff) finding.List {
	var findings finding.List
	for _, name := range diff.Paths() {
		if _, inside := config.Match(c.Proposal.Scope, name); !inside && len(c.Proposal.Scope) > 0 {
			findings.Add(finding.New("out-of-scope", "this file is outside the approved scope (%s)", strings.Join(c.Proposal.Scope, ", ")).At(name, 0).
				WithFix("undo the edit, and write down what you noticed with clp backlog note TEXT"))
		}
	}
	return findings
}

// checkAvoidedTerms reports the words that terms list as avoided in the lines that diff adds.
func (v *verifier) checkAvoidedTerms(diff codediff.Diff, terms []glossary.Term) {
	matcher := glossary.NewMatcher(terms)
	removed := map[string]int{}
	for _, file := range diff {
		for _, line := range file.Patch.Lines() {
			if removedLine, isRemoved := strings.CutPrefix(line, "-"); isRemoved {
				removed[text.Key(removedLine)]++
			}
		}
	}
	for _, file := range diff {
		for number, line := range file.Patch.Lines() {
			added, isAdded := strings.CutPrefix(line, "+")
			if !isAdded || file.NewPath == config.FileName {
				continue
			}
			// A line that only moved or was indented is not new text.
			key := text.Key(added)
			removed[key]--
			if removed[key] >= 0 {
				continue
			}
			for _, failure := range matcher.Check(file.NewPath, number, added) {
				v.addWaivable(failure, false, file.NewPath, failure.Message, key)
			}
		}
	}
}
