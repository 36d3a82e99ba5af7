package changes

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"clp/backlog"
	"clp/internal/finding"
	"clp/internal/markdown"
	"clp/internal/text"
	"clp/spec"
)

// A pendingBody is a requirement's text outside canon: in the backlog or in a delta.
type pendingBody struct {
	*spec.Requirement
	key backlog.Key
	// change is nil for a body in the backlog.
	change         *Change
	isModification bool
}

func (b pendingBody) changeNames() []string {
	if b.change == nil {
		return nil
	}
	return []string{b.change.Name}
}

// A locationChecker applies the one-location rule. It indexes the bodies outside canon, then scans canon once.
type locationChecker struct {
	tree        *Tree
	index       *backlog.Backlog
	byStatement map[string][]pendingBody
	// referrers maps a requirement to the changes whose deltas name it, and added to the bodies that they add.
	referrers map[backlog.Key][]*Change
	added     map[backlog.Key][]pendingBody
}

// checkLocations applies the one-location rule. In the same pass over canon it
// collects the findings of inspect for each spec, and the errors of unreadable specs.
func (t *Tree) checkLocations(open []*Change, inspect func(*spec.Spec) finding.List) (scoped []scopedFinding, canon finding.List, err error) {
	index, err := t.Backlog()
	if err != nil {
		return nil, nil, err
	}
	for _, f := range index.Findings {
		scoped = append(scoped, scopedFinding{Finding: f})
	}
	checker := locationChecker{t, index, map[string][]pendingBody{}, map[backlog.Key][]*Change{}, map[backlog.Key][]pendingBody{}}
	for _, entry := range index.Entries {
		if entry.Body != nil {
			scoped = append(scoped, checker.indexBody(pendingBody{Requirement: entry.Body, key: entry.Key()})...)
		}
	}
	for _, c := range open {
		scoped = append(scoped, checker.indexChange(c)...)
	}
	scans, canon, err := MapCanon(t, func(s *spec.Spec) specScan { return checker.scanSpec(s, inspect(s)) })
	canonLocations := map[*backlog.Entry]string{}
	for _, scan := range scans {
		scoped, canon = append(scoped, scan.duplicates...), append(canon, scan.findings...)
		maps.Copy(canonLocations, scan.rows)
	}
	for _, entry := range index.Entries {
		scoped = append(scoped, checker.checkRow(entry, canonLocations[entry])...)
	}
	return scoped, canon, err
}

// FormatLocation returns the requirement's location as file:line.
func FormatLocation(r *spec.Requirement) string { return fmt.Sprintf("%s:%d", r.File, r.Line) }

func newDuplicateFinding(b pendingBody, other *spec.Requirement, owners []string) scopedFinding {
	alias := ""
	if !text.Same(b.Name, other.Name) {
		alias = fmt.Sprintf(", as %q", other.Name)
	}
	return scopedFinding{finding.New("two-places", "the body of %q is also at %s%s", b.Name, FormatLocation(other), alias).At(b.File, b.Line).
		WithFix("a body is moved, never copied: delete one of the two, or reword it if they are different requirements"), owners}
}

// indexBody records b, and reports an earlier body with the same statement.
func (l locationChecker) indexBody(b pendingBody) []scopedFinding {
	statement := b.StatementKey()
	if statement == "" {
		return nil
	}
	var scoped []scopedFinding
	for _, earlier := range l.byStatement[statement] {
		if !b.isModification || !earlier.isModification || b.key != earlier.key { // two changes may give one requirement the same wording
			scoped = append(scoped, newDuplicateFinding(b, earlier.Requirement, append(b.changeNames(), earlier.changeNames()...)))
			break
		}
	}
	l.byStatement[statement] = append(l.byStatement[statement], b)
	return scoped
}

func (l locationChecker) indexChange(c *Change) []scopedFinding {
	var scoped []scopedFinding
	baseStatements := map[backlog.Key]string{}
	for _, delta := range c.Deltas {
		for _, name := range delta.Names() {
			key := backlog.KeyOf(delta.Boundary, name)
			l.referrers[key] = append(l.referrers[key], c)
		}
		for _, block := range delta.Added {
			b := pendingBody{Requirement: block, key: backlog.KeyOf(delta.Boundary, block.Name), change: c}
			l.added[b.key], scoped = append(l.added[b.key], b), append(scoped, l.indexBody(b)...)
		}
		for _, block := range delta.Modified {
			if len(baseStatements) == 0 {
				baseStatements = l.indexBaseStatements(c)
			}
			// An unmodified statement is a copy of canon's, and does not count as a second body.
			key := backlog.KeyOf(delta.Boundary, delta.NameBefore(block.Name))
			if statement, found := baseStatements[key]; found && statement != block.StatementKey() {
				scoped = append(scoped, l.indexBody(pendingBody{block, key, c, true})...)
			}
		}
	}
	return scoped
}

func (l locationChecker) indexBaseStatements(c *Change) map[backlog.Key]string {
	statements := map[backlog.Key]string{}
	for _, base := range l.tree.Merge(c).Bases {
		if requirement := l.tree.Keywords.ParseRequirement(base.Text); requirement != nil {
			statements[backlog.KeyOf(base.Boundary, base.Name)] = requirement.StatementKey()
		}
	}
	return statements
}

type specScan struct {
	duplicates []scopedFinding
	findings   finding.List
	// rows maps each backlog entry to the location of its requirement in canon.
	rows map[*backlog.Entry]string
}

func (l locationChecker) scanSpec(s *spec.Spec, findings finding.List) specScan {
	scan := specScan{findings: findings, rows: map[*backlog.Entry]string{}}
	if len(l.byStatement) == 0 && len(l.index.Entries) == 0 {
		return scan
	}
	for _, requirement := range s.Requirements {
		key := backlog.KeyOf(s.Boundary, requirement.Name)
		if entry := l.index.Find(key); entry != nil {
			scan.rows[entry] = FormatLocation(requirement)
		}
		for _, b := range l.byStatement[requirement.StatementKey()] {
			// The merge reports a delta's block that has the same name.
			if b.change == nil || b.key != key && !l.removesStatement(b.change, s.Boundary, requirement) {
				scan.duplicates = append(scan.duplicates, newDuplicateFinding(b, requirement, b.changeNames()))
			}
		}
	}
	return scan
}

// removesStatement reports whether c removes requirement from canon or rewords its statement.
func (l locationChecker) removesStatement(c *Change, boundary string, requirement *spec.Requirement) bool {
	delta := c.Delta(boundary)
	return delta != nil && (slices.ContainsFunc(delta.Removed, func(r spec.Removal) bool { return text.Same(r.Name, requirement.Name) }) ||
		slices.ContainsFunc(delta.Modified, func(block *spec.Requirement) bool {
			return text.Same(delta.NameBefore(block.Name), requirement.Name) && block.StatementKey() != requirement.StatementKey()
		}))
}

// checkRow compares a row's status with the location of its body. canon is the location in canon, or "".
func (l locationChecker) checkRow(entry *backlog.Entry, canon string) []scopedFinding {
	var scoped []scopedFinding
	reportMismatch := func(owner, actual, fix string, args ...any) {
		mismatch := scopedFinding{Finding: finding.New("status-mismatch", "the row of %q says %s, but %s", entry.Name, entry.Status(), actual).
			At(l.index.File(), entry.Line).WithFix(fix, args...)}
		if owner != "" {
			mismatch.changes = []string{owner}
		}
		scoped = append(scoped, mismatch)
	}
	for _, b := range l.added[entry.Key()] {
		if b.change.Name != entry.Change && (entry.State != backlog.Done || canon == "") {
			reportMismatch(b.change.Name, "a body of it is at "+FormatLocation(b.Requirement), "keep one body, and make the row name the change that contains it")
		}
	}
	owner := l.tree.FindChange(entry.Change)
	switch {
	case entry.State != backlog.Todo && entry.Body != nil:
		reportMismatch(entry.Change, "a body of it is at "+FormatLocation(entry.Body), "delete that body if it has moved on, or set the row to todo")
	case entry.Change == "" && len(scoped) > 0:
	case entry.State == backlog.Todo && canon != "":
		reportMismatch("", "its body is in canon at "+canon, "set the row to done, and delete any body below; clp align --modify changes a requirement in canon")
	case entry.State == backlog.Todo && entry.Body == nil:
		reportMismatch("", "its body is nowhere", "write it below the table, under ## %s and ### Requirement: %s", entry.Boundary, entry.Name)
	case entry.State == backlog.Done && canon == "" && !l.isCanonUnreadable(entry.Boundary):
		reportMismatch("", "its body is nowhere: "+l.tree.SpecFile(entry.Boundary)+" lacks it", "correct the row's name or boundary, or delete the row")
	case entry.Change == "":
	case owner == nil && canon != "":
		reportMismatch("", "that change is not open and the body is in canon at "+canon, "set the row to done")
	case owner == nil && entry.State == backlog.Aligning: // a draft's row was committed ahead of its directory
		reportMismatch(entry.Change, "that draft is not here, so its body is nowhere", "commit or restore %s, or set the row to todo and write its body", l.tree.ChangeDir(entry.Change))
	case owner == nil:
		reportMismatch("", "that change is not open, so its body is nowhere", "restore %s, or set the row to todo and write its body", l.tree.ChangeDir(entry.Change))
	case !slices.Contains(l.referrers[entry.Key()], owner):
		reportMismatch(owner.Name, "its body is not in "+l.tree.DeltaFile(owner.Name, entry.Boundary), "give the row the name that the delta uses, or set it to todo and put its body back")
	case entry.State == backlog.InProgress && owner.Approval == nil:
		reportMismatch(owner.Name, "that change is not approved", "set the row to aligning (%s)", owner.Name)
	}
	return scoped
}

func (l locationChecker) isCanonUnreadable(boundary string) bool {
	_, err := l.tree.Spec(boundary)
	return err != nil
}

// NewRequirement builds a requirement from user input. It refuses a name or a statement that the tree already contains.
func (t *Tree) NewRequirement(boundary, name, body string) (*spec.Requirement, error) {
	if err := CheckBoundary(boundary); err != nil {
		return nil, err
	}
	name = text.Normalize(text.OneLine(name))
	block := t.Keywords.ParseRequirement(spec.FormatRequirement(name, body))
	if block == nil || block.Text() != markdown.ToLF(spec.FormatRequirement(name, body)) { // body has markup that would end the block
		block = t.Keywords.ParseRequirement(spec.FormatRequirement(name, markdown.Escape(body)))
	}
	if block == nil || name == "" || block.Name != name || block.StatementKey() == "" {
		return nil, finding.New("requirement", "a requirement needs a name that does not end in #, and a statement; got the name %q", name).WithFix("give both, as UTF-8 text").Invalid()
	}
	all, err := t.ListOccurrences()
	statement := block.StatementKey()
	for _, other := range all {
		if text.Same(other.Name, name) && text.Same(other.Boundary, boundary) {
			return nil, finding.New("name-taken", "%q is already in %s", name, boundary).At(other.File, other.Line).
				WithFix("choose another name; clp align takes it with --from, or changes it with --modify").Refuse()
		}
		if strings.Contains(text.Key(other.Text), statement) {
			if parsed := t.Keywords.ParseRequirement(other.Text); parsed != nil && parsed.StatementKey() == statement {
				return nil, finding.New("two-places", "this is already the body of %q", other.Name).At(other.File, other.Line).
					WithFix("a body has only one location; reword it if it is a different requirement").Refuse()
			}
		}
	}
	return block, err
}
