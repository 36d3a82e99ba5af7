// Package changes models a change: its draft, checks, tasks and archive plan. It enforces the rules of the
// spec tree, including the one-location rule. It reads from a files.Source, and returns edits without writing them.
package changes

import (
	"path"
	"strings"

	"clp/spec"
)

// The files of a change's directory.
const (
	ProposalFile = "proposal.md"
	DesignFile   = "design.md"
	ProposedFile = "terms.md"
	OptionsFile  = ".openspec.yaml"

	BaseFile     = "base.json"
	TermsFile    = "terms.json"
	ApprovalFile = "approval.json"
	ClosedFile   = "closed.json"
	TasksFile    = "tasks.json"
	EvidenceFile = "evidence.json"
	VerdictFile  = "verdict.json"
	WaiversFile  = "waivers.json"
	LandingFile  = "landing.json"

	EvaluationFile = "evaluation.json"
	// ScreenshotsDir contains the images that the evaluation refers to.
	ScreenshotsDir = "screenshots"
)

// LandingRecords are the records that are added to a change's directory when it is archived.
var LandingRecords = []string{TasksFile, EvidenceFile, VerdictFile, WaiversFile, LandingFile, EvaluationFile}

// The trailers of the commits that clp makes. Each value starts with the change's name.
const (
	TrailerApproval = "Clp-Approval"
	TrailerArchive  = "Clp-Archive"
	// TrailerBookkeeping marks every other clp commit that contains no code.
	TrailerBookkeeping = "Clp-Bookkeeping"
)

// A Layout provides the paths of a spec tree, relative to the project's directory.
type Layout struct{ Root string }

// IntentFile is the file of purpose and boundaries.
func (l Layout) IntentFile() string { return l.Root + "/intent.md" }

// GlossaryFile is the file of approved terms.
func (l Layout) GlossaryFile() string { return l.Root + "/glossary.md" }

// BacklogFile is the index of requirements.
func (l Layout) BacklogFile() string { return l.Root + "/backlog.md" }

// SpecsDir is canon's directory.
func (l Layout) SpecsDir() string { return l.Root + "/specs" }

// SpecFile is a boundary's canon.
func (l Layout) SpecFile(boundary string) string {
	return path.Join(l.SpecsDir(), boundary, spec.FileName)
}

// ChangesDir contains the open changes and the archive.
func (l Layout) ChangesDir() string { return l.Root + "/changes" }

// ChangeDir is an open change's directory.
func (l Layout) ChangeDir(name string) string { return l.ChangesDir() + "/" + name }

// DeltaFile is a change's delta for a boundary.
func (l Layout) DeltaFile(change, boundary string) string {
	return path.Join(l.ChangeDir(change), "specs", boundary, spec.FileName)
}

// ArchiveDir contains the changes that landed or were closed.
func (l Layout) ArchiveDir() string { return l.ChangesDir() + "/" + archiveName }

const archiveName = "archive"

// ContainsPath reports whether the path name belongs to the spec tree, and therefore not to a change's code.
func (l Layout) ContainsPath(name string) bool {
	return name == l.IntentFile() || name == l.GlossaryFile() || name == l.BacklogFile() ||
		strings.HasPrefix(name, l.SpecsDir()+"/") || strings.HasPrefix(name, l.ChangesDir()+"/")
}

// ArchiveLockFile is the lock file that OpenSpec creates while it archives, and leaves behind if it is killed.
func (l Layout) ArchiveLockFile() string { return l.ArchiveDir() + "/.openspec-archive.lock" }
