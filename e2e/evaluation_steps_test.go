//go:build e2e

package e2e

import (
	"encoding/json"
	"testing"

	"clp/templates"
)

func TestEvaluatorRefusesAmbiguousAssertions(t *testing.T) {
	cases, _ := json.Marshal(map[string]string{
		`the page says "Not found"`:                    "present",
		`"Cancelled: late"가 보인다`:                       "present",
		`"Placed" is no longer shown`:                  "absent",
		`"Placed" and "Paid" aren’t visible.`:          "absent",
		`the "Cancel" button disappears from the page`: "absent",
		`the seller does not see "Placed" any more`:    "absent",
		`"Placed" is absent`:                           "absent",
		`화면에 "접수"가 더 이상 보이지 않는다`:                       "absent",
		`the page says "Saved" without reloading`:      "ambiguous",
		`the order is not placed and "Sold out" shows`: "ambiguous",
		`the page says "Cancelled", not "Placed"`:      "ambiguous",
		`"Placed" is replaced by "Cancelled"`:          "ambiguous",
		`"Total" never disappears`:                     "ambiguous",
		`"Total" is not hidden`:                        "ambiguous",
		`재고가 없으면 "품절"이 보인다`:                            "ambiguous",
		`"합계"가 사라지지 않는다`:                               "ambiguous",
	})
	scratch := newShell(t)
	scratch.writeFiles(map[string]string{"steps.mjs": string(templates.Evaluator()["steps.mjs"]), "check.mjs": `
import assert from "node:assert/strict";
import { parseStep } from "./steps.mjs";
for (const [text, expected] of Object.entries(` + string(cases) + `)) {
  const parse = () => parseStep({ kind: "then", text });
  if (expected === "ambiguous") assert.throws(parse, /ambiguous THEN/, text);
  else assert.equal(parse().expectsAbsence, expected === "absent", text);
}`})
	scratch.run("node check.mjs")
}
