package autonomy

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"clp/changes"
	"clp/internal/agent/actor"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/git"
	"clp/internal/text"
	"clp/internal/workspace"
	"clp/internal/workspace/write"
)

// A DefectKind is how a defect was detected.
type DefectKind string

// The kinds of defect.
const (
	Revert   DefectKind = "revert"
	Fix      DefectKind = "fix"
	Reported DefectKind = "report"
)

// A Defect is evidence of a bug in a change after it merged.
type Defect struct {
	Kind DefectKind `json:"sign"`
	// What is the commit's subject, the fixing change's name, or the report's reason.
	What   string    `json:"what"`
	By     string    `json:"by"`
	At     time.Time `json:"at"`
	Commit string    `json:"commit,omitempty"`
}

func newDefect(commit git.Commit, kind DefectKind) Defect {
	return Defect{kind, commit.Subject(), commit.Author, commit.Time, commit.ID}
}

// addDefect adds every report, but only the first revert and the first fix, which later merges repeat. l may be nil.
func (l *Landing) addDefect(defect Defect) {
	if l != nil && (defect.Kind == Reported || !slices.ContainsFunc(l.Defects, func(d Defect) bool { return d.Kind == defect.Kind })) {
		l.Defects = append(l.Defects, defect)
	}
}

var (
	revertedCommit = text.Pattern(`This reverts commit ([0-9a-f]{40,64})`)
	// A subject may follow a tag such as "[orders]" or "orders:", and a squash lists subjects with "* ".
	fixOrRevertSubject = text.Pattern(`(?i)^(?:\* )?(?:\[[^\]]*\] *|\S+: +)?(?:(revert)|(?:hot|bug)?fix(?:e[sd])?)(?:[\s:(!]|$)|(되돌)|수정|고침|버그`)
)

// scanMessage adds a defect to each earlier landing that the message of commit reverts or fixes.
func (h *historyScanner) scanMessage(commit git.Commit) {
	for _, match := range revertedCommit().FindAllStringSubmatch(commit.Message, -1) {
		h.byCommit[match[1]].addDefect(newDefect(commit, Revert))
	}
	for _, landing := range h.findReferencedLandings(strings.Join(commit.Trailers("Fixes"), " ")) {
		landing.addDefect(newDefect(commit, Fix))
	}
	if commit.Trailers(changes.TrailerBookkeeping) != nil && commit.Trailers(changes.TrailerArchive) == nil {
		return
	}
	for i, line := range strings.Split(commit.Message, "\n") {
		if i > 0 && !strings.HasPrefix(line, "* ") {
			continue
		}
		if match := fixOrRevertSubject().FindStringSubmatch(text.Normalize(line)); match != nil {
			kind := Fix
			if match[1]+match[2] != "" {
				kind = Revert
			}
			for _, landing := range h.findReferencedLandings(line) {
				landing.addDefect(newDefect(commit, kind))
			}
		}
	}
}

// scanProposal adds a defect to each earlier landing that fix names, if fix is a bug fix.
// Unlike a commit message, the proposal survives a squash.
func (h *historyScanner) scanProposal(commit git.Commit, fix *changes.Change) {
	if !fix.Proposal.Bug {
		return
	}
	for _, landing := range h.findReferencedLandings(fix.Proposal.WithoutInterview()) {
		if landing.Change != fix.Name {
			landing.addDefect(Defect{Fix, fix.Name, commit.Author, commit.Time, commit.ID})
		}
	}
}

func normalizeName(name string) string { return strings.ToLower(text.Normalize(name)) }

// findReferencedLandings returns the landings whose name is a whole word of content, with or without a Korean particle.
func (h *historyScanner) findReferencedLandings(content string) (landings []*Landing) {
	isSeparator := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !strings.ContainsRune("-_.", r)
	}
	for word := range strings.FieldsFuncSeq(normalizeName(content), isSeparator) {
		word = strings.TrimRight(word, ".")
		for _, particle := range []string{"", "의", "에서", "에", "을", "를", "이", "가", "은", "는", "로", "으로"} {
			if landing := h.byName[strings.TrimSuffix(word, particle)]; landing != nil {
				landings = append(landings, landing)
				break
			}
		}
	}
	return landings
}

// A Report is a defect that someone recorded.
type Report struct {
	Change string `json:"change"`
	// Archive distinguishes changes that had the same name.
	Archive string `json:"archive"`
	changes.Justification
}

const defectsKind = "defects"

func (h *historyScanner) addReportedDefects() error {
	reports, err := changes.ReadDecisions[Report](h.w.TreeAt(h.w.BaseTip), defectsKind)
	byArchive := map[string]*Landing{}
	for _, landing := range h.landings {
		byArchive[landing.Archive] = landing
	}
	for _, report := range reports {
		landing := byArchive[report.Archive]
		if landing == nil {
			landing = h.byName[normalizeName(report.Change)]
		}
		landing.addDefect(Defect{Kind: Reported, What: report.Why, By: report.By, At: report.At})
	}
	return err
}

// ReportDefect records a defect in the latest landing of a change.
func ReportDefect(w *workspace.Workspace, decider actor.Actor, name, reason string) (write.DecisionResult, error) {
	justification, err := workspace.AttributeReason(w.Repo, decider, reason)
	if err == nil {
		err = w.RequireAdopted()
	}
	if err != nil {
		return write.DecisionResult{}, err
	}
	landings, err := ListLandings(w)
	if err != nil {
		return write.DecisionResult{}, err
	}
	var names []string
	for _, landing := range slices.Backward(landings) {
		names = append(names, landing.Change)
		if normalizeName(landing.Change) == normalizeName(name) {
			return write.CommitDecision(w, "Report a defect in "+landing.Change, func(files.Source) (files.Edits, error) {
				return changes.PlanDecision(w.Layout, defectsKind, justification.Attribution, Report{landing.Change, landing.Archive, justification}), nil
			})
		}
	}
	return write.DecisionResult{}, finding.New("not-landed", "no change named %q has landed on %s", name, w.Settings.Base).
		WithFix("%s", text.Suggest(name, names, "clp autonomy lists the latest landings")).Invalid()
}
