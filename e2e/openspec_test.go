//go:build e2e

package e2e

import (
	"testing"
)

// The two tools take turns on one tree, and each accepts what the other wrote.
func TestOpenSpecInteroperates(t *testing.T) {
	shop := newShell(t, "OPENSPEC_TELEMETRY=0", "DO_NOT_TRACK=1", "HOME="+t.TempDir(), "XDG_CONFIG_HOME="+t.TempDir(),
		"OPENSPEC="+getInstalledProgram(t, "openspec")).inDir("shop")
	const delta = `delta() {
  "$OPENSPEC" new change $1
  mkdir -p openspec/changes/$1/specs/orders
  printf '## Purpose\nOrders covers how a seller places, ships and cancels an order in the shop.\n\n## ADDED Requirements\n\n%s%s\nThe shop SHALL %s.\n\n#### Scenario: %s\n- **WHEN** asked\n- **THEN** done\n%b' \
    "$2" $1 $1 $1 "$3" >openspec/changes/$1/specs/orders/spec.md
}
`
	shop.run(delta+`git init -q -b main
"$OPENSPEC" init --tools none
delta place '### Requirement: ' ''
"$OPENSPEC" archive place --yes
git add -A && git commit -qm OpenSpec
clp init
git diff --exit-code
echo 'checks: [{run: "true"}]' >>clp.yaml
git add -A && git commit -qm clp`, "Adopted openspec/")

	shop.run(delta+`delta cancel '### 요구사항：' '\n~~~verify\n- run: test -e cancelled\n~~~\n'
clp approve cancel --yes --start
cd ../shop.worktrees/cancel && touch cancelled && git add -A && git commit -qm Cancel && cd ../../shop
clp verify cancel && clp review cancel --verdict pass && clp merge-gate cancel --approve
clp align tidy --kind S --cause Long --direction Split --impact None --yes
clp align refund --requirement Refund --boundary orders --body 'The shop SHALL refund.' --why Asked --scenario paid --when asked --then done --yes`, "merged cancel")

	shop.run(`"$OPENSPEC" validate --all --strict && "$OPENSPEC" list --specs`, "3 passed, 0 failed", "requirements 2")
	shop.run(delta+`delta ship '### Requirement: ' '' && "$OPENSPEC" archive ship --yes && clp check && clp diff refund && clp list --specs`, "3 requirements")
}
