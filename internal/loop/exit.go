package loop

import "clp/internal/finding"

// CombineExits returns the exit code of a whole run: the first failure in outcomes, or else a wait, or else success.
func CombineExits(outcomes []*Outcome) finding.Outcome {
	exit := finding.Success
	for _, outcome := range outcomes {
		switch outcome.Exit {
		case finding.Success:
		case finding.Waiting:
			exit = finding.Waiting
		default:
			return outcome.Exit
		}
	}
	return exit
}
