package lifecycle

import (
	"os"
	"time"

	"clp/internal/codec"
	"clp/internal/finding"
	"clp/internal/proc"
)

// A LoopState tells whether clp run is working on a change.
type LoopState string

// LoopDead is a loop that was killed. Running it again resumes it.
const (
	LoopNone    LoopState = "none"
	LoopRunning LoopState = "running"
	LoopDead    LoopState = "dead"
)

type loopProcess struct {
	PID int       `json:"pid"`
	At  time.Time `json:"at"`
}

func (p *loopProcess) getState() LoopState {
	switch {
	case p == nil:
		return LoopNone
	case proc.IsAlive(p.PID):
		return LoopRunning
	}
	return LoopDead
}

// ReadLoopState returns the state of the change's loop.
func (r Records) ReadLoopState() (LoopState, error) {
	process, err := r.loop().Load()
	return process.getState(), err
}

// ClaimLoop records that this process runs the change's loop, until release is called.
func (r Records) ClaimLoop() (release func(), err error) {
	err = r.loop().Update(func(process *loopProcess) error {
		if process.PID != 0 && proc.IsAlive(process.PID) {
			return finding.New("already-running", "clp run is already running on this change, as process %d", process.PID).
				WithFix("wait for it; if that process is not clp, delete %s", r.loop().Path()).Refuse()
		}
		*process = loopProcess{os.Getpid(), codec.Now()}
		return r.LoopFailure().Delete()
	})
	return func() { _ = r.loop().Delete() }, err // a record that remains reads as a killed loop
}

// An Interruption is why a loop or a merge ended early.
type Interruption struct {
	Reason string    `json:"reason"`
	At     time.Time `json:"at"`
	// Head is the branch's commit at that time. A later commit supersedes the record; "" applies to any commit.
	Head string `json:"head"`
}

// NewInterruption describes the error that ended a loop or a merge at the commit head.
func NewInterruption(cause error, head string) Interruption {
	return Interruption{finding.Of(cause)[0].Message, codec.Now(), head}
}

func (i *Interruption) appliesTo(head string) bool {
	return i != nil && (i.Head == "" || i.Head == head)
}

func (r Records) findLoopFailure() (*Interruption, error) {
	switch process, err := r.loop().Load(); {
	case process.getState() == LoopDead:
		return &Interruption{Reason: "clp run was killed; running it again resumes it", At: process.At}, nil
	case process != nil || err != nil:
		return nil, err
	}
	return r.LoopFailure().Load()
}

// Attempts are the failed attempts at one task since the work last made progress.
type Attempts struct {
	Task string `json:"task"`
	// Proven is the most tasks that any of them had proven.
	Proven int       `json:"proven"`
	Tried  []Attempt `json:"tried"`
}

// A Dispatch is the branch's commit, and that of any open merge, before an agent started.
type Dispatch struct {
	Head      string `json:"head"`
	MergeHead string `json:"merge_head,omitempty"`
}

// AgentCommits are commits that count as an agent's, whatever their trailers.
type AgentCommits struct {
	IDs []string `json:"ids"`
}
