package agent

import (
	"os"
	"slices"
	"strings"
)

// DisabledPartsVariable lists, separated by commas, the parts that a trial disables: the guard, or sections of the prompt.
const DisabledPartsVariable = "CLP_PARTS_OFF"

// IsPartDisabled reports whether DisabledPartsVariable lists name.
func IsPartDisabled(name string) bool {
	return slices.ContainsFunc(strings.Split(os.Getenv(DisabledPartsVariable), ","), func(disabled string) bool { return strings.TrimSpace(disabled) == name })
}
