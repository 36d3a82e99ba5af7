package autonomy

import (
	"path"
	"slices"

	"clp/changes"
	"clp/internal/git"
	"clp/internal/lifecycle"
	"clp/internal/workspace"
	"clp/internal/workspace/update"
)

// A historyScanner collects landings from commits, parents first. The tip's files
// are not sufficient, because a revert deletes the archived directory.
type historyScanner struct {
	w        *workspace.Workspace
	landings []*Landing
	// Indexes of landings: by the record's blob id, by commit id, and by normalized change name.
	byRecord, byCommit, byName map[string]*Landing
	// reopened is the set of landings whose archive commit was undone on the branch before it merged.
	reopened map[*Landing]bool
}

// ListLandings returns every landing on the base with its defects, oldest first.
func ListLandings(w *workspace.Workspace) ([]Landing, error) {
	commits, err := w.Git.ListPathDiffs(w.BaseTip, w.ToRepositoryPath(w.ArchiveDir()))
	if err != nil {
		return nil, err
	}
	h := &historyScanner{w: w, byRecord: map[string]*Landing{}, byCommit: map[string]*Landing{}, byName: map[string]*Landing{}, reopened: map[*Landing]bool{}}
	for _, commit := range commits {
		h.scanMessage(commit.Commit)
		if err := h.scanRecords(commit); err != nil {
			return nil, err
		}
	}
	if err := h.addReportedDefects(); err != nil {
		return nil, err
	}
	var landings []Landing
	for _, landing := range h.landings {
		if !h.reopened[landing] {
			landings = append(landings, *landing)
		}
	}
	slices.SortStableFunc(landings, func(a, b Landing) int { return a.At.Compare(b.At) })
	return landings, nil
}

// isLandingRecord reports whether name, a repository path, is an archived directory's landing record.
func (h *historyScanner) isLandingRecord(name string) bool {
	return path.Base(name) == changes.LandingFile && path.Dir(path.Dir(name)) == h.w.ToRepositoryPath(h.w.ArchiveDir())
}

func (h *historyScanner) scanRecords(commit git.CommitDiff) error {
	added := map[string]bool{}
	for _, change := range commit.Changes {
		switch {
		case !h.isLandingRecord(change.NewPath):
		case change.OldPath != "" && h.byRecord[change.New.ID] == nil: // editing a record does not change the figures
			h.byRecord[change.New.ID] = h.byRecord[change.Old.ID]
		default:
			added[change.New.ID] = true
			if err := h.addLanding(commit, change); err != nil {
				return err
			}
		}
	}
	for _, change := range commit.Changes {
		landing := h.byRecord[change.Old.ID]
		switch {
		case landing == nil || change.NewPath != "" || added[change.Old.ID]:
		case commit.Subject() == update.FormatReopenSubject(landing.Change):
			h.reopened[landing] = true
		default:
			landing.addDefect(newDefect(commit.Commit, Revert))
		}
	}
	return nil
}

func (h *historyScanner) addLanding(commit git.CommitDiff, change git.Change) error {
	dir := h.w.ToProjectPath(path.Dir(change.NewPath))
	if existing := h.byRecord[change.New.ID]; existing != nil { // a merge brought it to the base, or it was moved
		existing.Archive = dir
		if len(commit.Parents) > 1 && commit.Trailers(changes.TrailerBookkeeping) == nil {
			h.byCommit[commit.ID] = existing
		}
		return nil
	}
	archiveTree, err := h.w.ReadArchiveFromDiff(commit.Changes, dir)
	if err != nil {
		return err
	}
	record, _ := lifecycle.ArchivedLanding.Read(archiveTree.Source, dir)
	if record == nil {
		return nil // a committed record cannot be repaired; clp audit reports it
	}
	landing := &Landing{Change: record.Change, At: record.At, Archive: dir, Level: record.Autonomy, Automatic: record.Automatic, Defects: []Defect{}}
	for _, work := range record.Commits {
		landing.Corrected = landing.Corrected || !work.AI
		h.byCommit[work.ID] = landing
	}
	h.scanProposal(commit.Commit, archiveTree.ReadArchived(dir))
	h.landings = append(h.landings, landing)
	h.byRecord[change.New.ID], h.byCommit[commit.ID], h.byName[normalizeName(record.Change)] = landing, landing, landing
	return nil
}
