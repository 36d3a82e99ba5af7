package status

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"clp/internal/finding"
	"clp/internal/lifecycle"
	"clp/internal/proc"
	"clp/internal/secret"
	"clp/internal/storage"
	"clp/internal/text"
	"clp/internal/workspace"
)

// A NotifyPolicy says when a command looks for new waits, and where.
type NotifyPolicy struct {
	// OnExit looks once, after the command.
	OnExit bool
	// Periodically looks while the command runs, since one change may wait long before the others end.
	Periodically bool
	// CurrentChangeOnly limits the search to the current change, which keeps a hook fast.
	CurrentChangeOnly bool
}

// GetNotifyPolicy returns the policy of the command of that name. hasWritten is true if it may have changed a file or record.
func GetNotifyPolicy(command string, hasWritten bool) NotifyPolicy {
	// A hand-written draft is first seen by clp check, or when its agent stops.
	isHook := command == "stop-gate"
	return NotifyPolicy{
		OnExit:            hasWritten || isHook || command == "check" || command == "verify",
		Periodically:      command == "run",
		CurrentChangeOnly: isHook,
	}
}

// notifiedWaits has the keys of the waits that were already notified, by change.
type notifiedWaits struct {
	Waits map[string][]string `json:"waits"`
}

// Notify calls the base's notify command once for each item that has started to wait,
// in one change, or with no name in all.
func Notify(ctx context.Context, w *workspace.Workspace, change string) error {
	if w.Settings.Notify == "" || !w.Adopted {
		return nil
	}
	newWaits, err := claimNewWaits(w, change)
	if len(newWaits) == 0 || err != nil {
		return err
	}
	// A relative path in the command must not lead to a change's own files.
	checkouts, err := w.ListCheckouts()
	dir := string(w.State)
	for _, checkout := range slices.Backward(checkouts) {
		if !checkout.OnChangeBranch() {
			dir = checkout.Dir
		}
	}
	for _, item := range newWaits {
		result, runErr := proc.Run(ctx, buildNotifyCommand(w.Settings.Notify, dir, item))
		if runErr != nil {
			return runErr
		}
		if !result.OK() {
			err = finding.New("notify", "the notify command %s", result.DescribeExit()).WithDetail(text.Tail(result.Output(), 5)).
				WithFix("fix notify in clp.yaml; clp status shows what waits").Refuse()
		}
		if result.TimedOut {
			break
		}
	}
	return err
}

// claimNewWaits records the current waits, and returns those not recorded before. The file lock gives each wait to one process.
func claimNewWaits(w *workspace.Workspace, change string) (newWaits []lifecycle.Wait, err error) {
	err = storage.Update(w.State, "notified.json", func(record *notifiedWaits) error {
		_, items, _, err := readChanges(w, change)
		previous := record.Waits
		record.Waits = map[string][]string{}
		if change != "" {
			maps.Copy(record.Waits, previous)
			delete(record.Waits, change)
		}
		for _, item := range items {
			isNew := false
			for _, subject := range item.Keys {
				key := text.Digest(string(item.Kind), subject)
				record.Waits[item.Change] = append(record.Waits[item.Change], key)
				isNew = isNew || !slices.Contains(previous[item.Change], key)
			}
			if isNew {
				newWaits = append(newWaits, item)
			}
		}
		return err
	})
	return newWaits, err
}

func buildNotifyCommand(commandLine, dir string, item lifecycle.Wait) proc.Command {
	const timeout = 10 * time.Second
	var input bytes.Buffer
	_ = json.NewEncoder(&input).Encode(item) // encoding a Wait cannot fail
	return proc.Command{Args: proc.ShellArgs(commandLine), Dir: dir, Stdin: bytes.NewReader(secret.MaskJSON(input.Bytes())), Timeout: timeout, Env: []string{
		"CLP_KIND=" + string(item.Kind), "CLP_CHANGE=" + text.Printable(item.Change),
		"CLP_SUMMARY=" + text.Printable(item.Summary), "CLP_COMMAND=" + text.Printable(item.Command),
	}}
}
