package project

import (
	"testing"

	"clp/internal/git"
)

func TestQualifiedBranchIsValidAndReversible(t *testing.T) {
	for _, prefix := range []string{"", "web", "apps/web", "apps+web", "my app/.v1..lock", "a@{b}%20~", "주문/가게"} {
		branch := qualifyBranch("cancel", prefix)
		if change, decoded, qualified := splitBranch(branch); change != "cancel" || decoded != prefix || !qualified {
			t.Errorf("splitBranch(%q) = %q, %q, %t; expected the prefix %q", branch, change, decoded, qualified, prefix)
		}
		if _, err := git.At(t.Context(), t.TempDir()).Run("check-ref-format", git.BranchRefPrefix+branch); err != nil {
			t.Errorf("git rejects %q: %v", branch, err)
		}
	}
}
