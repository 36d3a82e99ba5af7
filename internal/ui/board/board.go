// Package board writes one self-contained HTML page, from which a person can decide
// each change by its plan, its test results and its diff. Users' text stays text on it.
package board

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"time"

	"clp/glossary"
	"clp/internal/codec"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/gate/autonomy"
	"clp/internal/git"
	"clp/internal/ui/status"
	"clp/internal/workspace"
)

// A page is the data of the templates.
type page struct {
	*status.Overview
	Project, Base, Commit string
	At                    time.Time
	Open, Landed          []*changeView
	Todo                  []backlogRequirement
	InProgress            []changedRequirement
	Canon                 []boundary
	Totals                counts
	Terms                 []glossary.Term
	Record                *trackRecord

	w     *workspace.Workspace
	prose *proseRenderer
}

// Write writes a project's board. It replaces an earlier board, and no other file.
func Write(w *workspace.Workspace, file string) error {
	if err := checkReplaceable(file); err != nil {
		return err
	}
	p, err := readPage(w)
	if err != nil {
		return err
	}
	content, err := p.render()
	if err != nil {
		return err
	}
	if err := files.WriteAtomically(file, content); err != nil {
		return finding.New("board-file", "the board cannot be written: %v", err).At(file, 0).WithFix("give another file with --out").Invalid()
	}
	return nil
}

// generatorTag identifies a file as a board.
const generatorTag = `<meta name="generator" content="clp board">`

func checkReplaceable(name string) error {
	info, err := os.Lstat(name)
	if err != nil || info.Mode().IsRegular() && (info.Size() == 0 || isBoard(name)) {
		return nil
	}
	return finding.New("not-a-board", "this exists and is not a board, so it stays as it is").At(name, 0).WithFix("give another file with --out").Invalid()
}

func isBoard(name string) bool {
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	prefix, _ := io.ReadAll(io.LimitReader(file, 200))
	return bytes.HasPrefix(prefix, []byte("<!doctype html>")) && bytes.Contains(prefix, []byte(generatorTag))
}

func readPage(w *workspace.Workspace) (*page, error) {
	overview, err := status.Read(w)
	if err != nil {
		return nil, err
	}
	checkouts, err := w.ListCheckouts()
	if err != nil {
		return nil, err
	}
	p := &page{Overview: overview, w: w, Base: w.Settings.Base, Commit: git.AbbreviateID(w.BaseTip), At: codec.Now()}
	p.Project = filepath.Base(append(checkouts, w.CurrentCheckout)[0].Dir)
	if approved, err := p.DraftTree.Glossary(); p.warnOnError(err) {
		p.Terms = approved.Terms()
	}
	p.prose = newProseRenderer(p.Terms)
	for _, c := range p.Changes {
		p.Open = append(p.Open, p.describeOpen(c))
	}
	history := readHistory(p.DraftTree)
	p.readLanded(history)
	p.readPendingRequirements()
	if record, err := autonomy.ReadRecord(w); p.warnOnError(err) {
		p.Record = newTrackRecord(record)
	}
	return p, p.readCanon(history)
}

// warnOnError adds err to the page's warnings, so that one unreadable file does not fail the page. It reports whether err is nil.
func (p *page) warnOnError(err error) bool {
	p.Findings.Add(finding.Of(err).AsWarnings()...)
	return err == nil
}
