package approve

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"clp/changes"
	"clp/glossary"
	"clp/internal/codec"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/text"
	"clp/internal/workspace"
	"clp/internal/workspace/project"
	"clp/internal/workspace/write"
	"clp/spec"
)

// A Request is a contract that passed the approval checks, with everything that the approver is shown.
type Request struct {
	Change *changes.Change
	Merge  *changes.Merge
	Tasks  []changes.Task
	// Terms enter the glossary with this contract.
	Terms []glossary.Term
	// Losses each require a separate confirmation.
	Losses   []changes.Loss
	Warnings finding.List
	// Amends is the approval that this one would replace, and Revisions the difference.
	Amends    *changes.Approval
	Revisions []changes.Revision
	// IsAlreadyApproved is set if this exact contract is already approved.
	IsAlreadyApproved bool
	// Branch is the branch that receives the commit.
	Branch string

	location *workspace.Location
	// source is the checkout that contains the contract, and tree the spec tree in which it is checked.
	source project.Checkout
	tree   *changes.Tree
	// old is the branch's commit, "" for a new branch, and parent the commit to build on.
	old, parent string
	// confirmed is Losses with those that an earlier approval confirmed.
	confirmed []changes.Loss
	// records are the files that approval itself rewrites.
	records files.Edits
}

// NewRequest checks a change for approval, and writes nothing.
func NewRequest(w *workspace.Workspace, name string) (*Request, error) {
	location, err := w.Locate(name)
	if err != nil {
		return nil, err
	}
	r := &Request{location: location, source: location.Worktree, tree: location.Tree}
	if err := selectTarget(w, r); err != nil {
		return nil, err
	}
	c, err := r.tree.RequireChange(location.Name)
	if err != nil {
		return nil, err
	}
	findings := slices.DeleteFunc(r.tree.Check(c, r.tree), func(f finding.Finding) bool { return f.Code == changes.CodeEdited })
	r.Merge = r.tree.Merge(c)
	if c.Name != location.Name {
		findings.Add(finding.New("change-name", "the directory's name is in decomposed Unicode, and its branch's would not be").At(c.Dir, 0).WithFix("rename the directory to %s", location.Name))
	}
	if !findings.Failed() {
		findings.Add(checkOtherBranches(w, c)...)
		findings.Add(c.CheckKind()...)
	}
	if err := findings.Refuse(); err != nil {
		return nil, err
	}
	if err := c.CheckPendingTerms(); err != nil {
		return nil, err
	}
	r.Tasks, r.Warnings = r.Merge.Tasks(c), findings.Warnings()
	if location.IsStarted() && w.BaseTip != "" {
		r.Warnings.Add(w.CheckBaseEdit(c, location.Head).AsWarnings()...)
	}
	r.confirmed = append(r.Merge.Losses(), r.tree.FindReverts(r.Merge)...)
	r.Losses = slices.Clone(r.confirmed)
	if err := prepareRecords(w, r, c); err != nil {
		return nil, err
	}
	err = compareWithApproved(w, r, c)
	if err != nil || r.IsAlreadyApproved {
		return r, err
	}
	return r, cmp.Or(r.tree.FindUnenforced(c).Refuse(), checkNotIgnored(w, r))
}

// checkNotIgnored refuses an approval that would commit an untracked file which git ignores.
func checkNotIgnored(w *workspace.Workspace, r *Request) error {
	if r.source.Dir == "" {
		return nil
	}
	names := []string{r.Change.File(changes.ApprovalFile), w.BacklogFile(), w.GlossaryFile()}
	for _, name := range slices.Sorted(maps.Keys(r.Change.Contract)) {
		names = append(names, r.Change.File(name))
	}
	ignored, err := w.Git.In(r.source.Dir).FilterIgnored(names)
	if len(ignored) == 0 {
		return err
	}
	return finding.New("contract-ignored", "approval commits the contract, but git ignores %s of it", text.Count(len(ignored), "file")).
		At(ignored[0], 0).WithDetail(strings.Join(ignored, "\n")).
		WithFix("run git check-ignore -v %s to find the rule, then remove it or add an exception with !", text.ShellQuote(ignored[0])).Refuse()
}

// selectTarget selects the branch that receives the approval, and the copy of the contract to approve.
func selectTarget(w *workspace.Workspace, r *Request) (err error) {
	name := r.location.Name
	switch {
	case r.location.IsStarted():
		r.Branch, r.old, r.parent = w.GetBranchName(name), r.location.Head, r.location.Head
		return applyBaseEdit(w, r)
	case w.UsesPullRequests():
		r.Branch, r.parent = w.GetBranchName(name), w.BaseTip
		return cmp.Or(w.RequireAdopted(), w.RequireCurrentCanon(r.source))
	case r.source.Branch == "" || r.source.OnChangeBranch():
		return finding.New("wrong-branch", "this checkout has no branch that can receive the contract of %s", name).
			WithFix("run the command where %s is checked out", w.Settings.Base).Refuse()
	}
	r.Branch = r.source.Branch
	r.old, err = w.ResolveBranch(r.Branch)
	r.parent = r.old
	if r.old == "" && err == nil {
		return finding.New("no-base", "%s has no commit yet", r.Branch).WithFix("run git add -A && git commit -m 'Set up clp'").Refuse()
	}
	return err
}

// applyBaseEdit merges an uncommitted edit to the contract in the base's checkout into r.tree.
func applyBaseEdit(w *workspace.Workspace, r *Request) error {
	baseEdit, err := w.FindBaseEdit(r.location.Name)
	if baseEdit == nil {
		return err
	}
	edits, err := write.CopyDirectory(baseEdit.Tree.Source, r.tree.Source, baseEdit.Edited.Dir, func(name string) bool { return changes.IsContractFile(name) || name == changes.ProposedFile })
	if err != nil {
		return err
	}
	// The branch may have been amended since the text that this edit started from.
	for name, ours := range edits {
		old, oldErr := baseEdit.Committed.Read(name)
		theirs, theirErr := r.tree.Source.Read(name)
		merged, clean, err := w.Git.MergeText(old, theirs, ours)
		edits[name] = merged
		if !clean {
			return cmp.Or(oldErr, theirErr, err, finding.New("two-contracts", "the edit in %s conflicts with a newer text on the change's branch", baseEdit.Checkout.Dir).
				At(name, 0).WithFix("make the edit in the change's worktree instead, and undo it here with git restore").Refuse())
		}
	}
	edited, editedErr := baseEdit.Tree.Backlog()
	old, oldErr := w.Tree(baseEdit.Committed).Backlog()
	onBranch, branchErr := r.tree.Backlog()
	if err = cmp.Or(editedErr, oldErr, branchErr); err != nil {
		return err
	}
	if moves := listChangeMoves(baseEdit.Edited, old, edited); len(moves) > 0 {
		edits[w.BacklogFile()], err = onBranch.Apply(moves)
	}
	r.source, r.tree = baseEdit.Checkout, r.tree.WithEdits(edits)
	return err
}

// GetMoveSourceDir returns the directory of the checkout from which approval removes the contract, or "".
func (r *Request) GetMoveSourceDir() string {
	if r.source.Branch == r.Branch {
		return ""
	}
	return r.source.Dir
}

// prepareRecords records the base requirements and term decisions of c in r.records, so that no gate needs git history to evaluate it.
func prepareRecords(w *workspace.Workspace, r *Request, c *changes.Change) error {
	base := *cmp.Or(c.Base, &changes.Base{})
	base.Requirements = r.Merge.Bases
	r.records = files.Edits{c.File(changes.BaseFile): codec.Encode(base)}
	working, err := w.Tree(r.getSourceFiles()).Glossary()
	if err != nil {
		return err
	}
	committed, findings := w.TreeAt(r.parent).ReadTerms()
	decisions := changes.TermDecisions{Decisions: slices.Clone(c.Terms.Decisions)}
	for i, decision := range decisions.Decisions {
		if !decision.Approved {
			continue
		}
		if entry, found := working.Find(decision.Term.Term); found { // the person may have reworded the row since
			decisions.Decisions[i].Term = entry.Term
		}
		if term := decisions.Decisions[i].Term; !slices.ContainsFunc(committed, term.Equal) {
			r.Terms, findings = append(r.Terms, term), append(findings, glossary.FindConflicts(term, committed)...)
		}
	}
	if len(decisions.Decisions) > 0 {
		r.records[c.File(changes.TermsFile)] = codec.Encode(decisions)
	}
	prepared := *c
	prepared.Contract = maps.Clone(c.Contract)
	for name, content := range r.records {
		inside, _ := files.CutDir(c.Dir, name)
		prepared.Contract[inside] = string(content)
	}
	r.Change = &prepared
	return findings.Refuse()
}

func (r *Request) getSourceFiles() files.Source {
	if r.source.Dir == "" {
		return r.tree.Source
	}
	return r.source.Files()
}

// compareWithApproved sets r.Amends to the effective approval, and computes the revisions and losses since.
func compareWithApproved(w *workspace.Workspace, r *Request, c *changes.Change) (err error) {
	// On the base, the approval's own last commit substitutes for the merge-base.
	var since string
	if r.location.IsStarted() {
		since, err = w.Git.FindMergeBase(w.BaseTip, r.parent)
	} else {
		since, err = w.Git.FindLastCommit(r.parent, w.ToRepositoryPath(c.File(changes.ApprovalFile)))
		since = cmp.Or(since, r.parent)
	}
	if err != nil {
		return err
	}
	head := since
	if r.location.IsStarted() {
		head = r.parent
	}
	approval, commit, _ := w.FindEffectiveApproval(c.Name, head, since) // a damaged record is replaced like a missing one
	if approval == nil {
		return nil
	}
	approved, err := w.FindApprovedText(approval, commit)
	if approved == nil {
		return err
	}
	r.Amends, r.Revisions = approval, changes.CompareContracts(approved, r.Change)
	r.Losses = slices.DeleteFunc(r.Losses, func(loss changes.Loss) bool { return slices.Contains(approval.Confirmed, loss) })
	for _, loss := range r.tree.FindAmendmentLosses(approved, r.Change) {
		if !slices.Contains(r.Losses, loss) {
			r.Losses, r.confirmed = append(r.Losses, loss), append(r.confirmed, loss)
		}
	}
	onBranch := w.TreeAt(r.parent).FindChange(c.Name)
	r.IsAlreadyApproved = onBranch != nil && w.CheckApproval(c, head, since) == nil && w.CheckApproval(onBranch, head, since) == nil
	return nil
}

// checkOtherBranches reports each new requirement of c that another change's branch also adds. No checkout's backlog shows those.
func checkOtherBranches(w *workspace.Workspace, c *changes.Change) finding.List {
	started, err := w.ListStartedLocations()
	findings := finding.Of(err)
	for _, location := range started {
		other := location.Tree.FindChange(location.Name)
		for _, delta := range c.Deltas {
			if location.Name == c.Name || other == nil || other.Delta(delta.Boundary) == nil {
				continue
			}
			for _, theirs := range other.Delta(delta.Boundary).Added {
				if i := slices.IndexFunc(delta.Added, func(r *spec.Requirement) bool { return text.Same(r.Name, theirs.Name) }); i >= 0 {
					findings.Add(finding.New("two-places", "%q is also at %s, on the branch %s", theirs.Name, changes.FormatLocation(theirs), w.GetBranchName(other.Name)).
						At(delta.Doc.File, delta.Added[i].Line).WithFix("leave it to %s, or abandon one of the two", other.Name))
				}
			}
		}
	}
	return findings
}

// Preview returns what approving a change would show, without the checks and the git history that NewRequest reads.
func Preview(change *changes.Change, merge *changes.Merge) *Request {
	return &Request{Change: change, Merge: merge, Terms: change.Terms.Approved()}
}
