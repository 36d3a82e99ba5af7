package board

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"clp/backlog"
	"clp/changes"
	"clp/internal/lifecycle"
	"clp/internal/workspace/approve"
)

// A history is the archived changes, and the origin of each requirement.
type history struct {
	// landings is in chronological order.
	landings []*landing
	origins  map[backlog.Key]origin
}

// A landing is one archived change. record is nil if another tool archived it.
type landing struct {
	Name, Directory string
	// Anchor is set if the board has the change's own page.
	Anchor string

	change *changes.Change
	record *lifecycle.Landing
}

func (l *landing) date() string { return l.Directory[:min(len(l.Directory), len(time.DateOnly))] }

func (l *landing) timestamp() time.Time { return cmp.Or(l.record, &lifecycle.Landing{}).At }

// An origin is the change that added a requirement, and the last one that modified it. Either may be nil.
type origin struct{ AddedBy, ModifiedBy *landing }

func readHistory(tree *changes.Tree) *history {
	h := &history{origins: map[backlog.Key]origin{}}
	h.landings = changes.MapLanded(tree, func(c *changes.Change) *landing {
		record, _ := lifecycle.ArchivedLanding.Read(tree.Source, c.Dir) // clp audit reports a damaged one
		return &landing{Name: c.Name, Directory: path.Base(c.Dir), change: c, record: record}
	})
	slices.SortStableFunc(h.landings, func(a, b *landing) int {
		return cmp.Or(strings.Compare(a.date(), b.date()), a.timestamp().Compare(b.timestamp()))
	})
	for _, l := range h.landings {
		for _, delta := range l.change.Deltas {
			key := func(name string) backlog.Key { return backlog.KeyOf(delta.Boundary, name) }
			for _, rename := range delta.Renamed {
				h.origins[key(rename.To)] = origin{h.origins[key(rename.From)].AddedBy, l}
			}
			for _, r := range delta.Modified {
				h.origins[key(r.Name)] = origin{h.origins[key(r.Name)].AddedBy, l}
			}
			for _, r := range delta.Added {
				h.origins[key(r.Name)] = origin{AddedBy: l}
			}
		}
	}
	return h
}

// readLanded gives the latest landings pages of their own.
func (p *page) readLanded(h *history) {
	const maxLanded = 10
	for _, l := range slices.Backward(h.landings) {
		if l.record != nil && len(p.Landed) < maxLanded {
			l.Anchor = "landed-" + l.Directory
			p.Landed = append(p.Landed, p.describeLanded(l))
		}
	}
}

func (p *page) describeLanded(l *landing) *changeView {
	c, source := l.change, p.DraftTree.Source
	// A shallow clone or a squash merge may lack these commits.
	base, _ := p.w.Git.ResolveCommit(l.record.Base)
	head, _ := p.w.Git.ResolveCommit(l.record.Head)
	before := p.DraftTree
	if base != "" {
		before = p.w.TreeAt(base)
	}
	merge := before.Merge(c)
	view := newChangeView(l.Anchor, approve.Preview(c, merge))
	view.Stage, view.Landing, view.Rating, view.Concerns = "landed", l.record, l.record.Rating, l.record.Concerns
	if evidence, err := lifecycle.ArchivedEvidence.Read(source, c.Dir); p.warnOnError(err) && evidence != nil {
		view.Checks = evidence.Checks
		view.addProofs(merge.Tasks(c), &lifecycle.VerifyResult{Proofs: evidence.Proofs})
	}
	if waived, err := lifecycle.ArchivedWaivers.Read(source, c.Dir); p.warnOnError(err) && waived != nil {
		view.Waivers = slices.Concat(waived.Waivers, waived.Inherited)
	}
	if screens, err := lifecycle.ArchivedEvaluation.Read(source, c.Dir); p.warnOnError(err) && screens != nil {
		view.Screens = newScreenEvaluation(screens, source, c.Dir)
	}
	verdict, err := lifecycle.ArchivedVerdict.Read(source, c.Dir)
	p.warnOnError(err)
	view.setVerdict(verdict)
	view.NoCodeReason = "This clone does not have the change's commits."
	if base != "" && head != "" {
		mergeBase, mergeBaseErr := p.w.Git.FindMergeBase(base, head)
		diff, err := p.w.ReadCodeDiff(mergeBase, head)
		p.warnOnError(cmp.Or(mergeBaseErr, err))
		view.addCode(diff)
	}
	return view
}
