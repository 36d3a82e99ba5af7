//go:build e2e

package e2e

import (
	"bytes"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"clp/internal/files"
	"clp/internal/lifecycle"
)

// screenShop sets up the recipe as a user would. Its unit test passes whether or not the button is wired.
const screenShop = `
git init -q -b main
cat >clp.yaml <<'END'
checks:
  - run: node --test --test-reporter=tap
    report: stdout
review:
  command: cat >/dev/null; echo '{"verdict":"pass","findings":[]}'
ui:
  paths: ["web/**"]
  run: node server.js
  evaluator: node clp/evaluator/evaluate.mjs
autonomy: A2
END
cat >server.js <<'END'
require('node:http').createServer((request, response) => {
  require('node:fs').readFile(request.url === '/cancel.js' ? 'web/cancel.js' : 'web/index.html', (_, body) => response.end(body))
}).listen(process.env.PORT, '127.0.0.1')
END
mkdir web
echo '<!doctype html><meta charset="utf-8"><h1>Orders</h1>' >web/index.html
clp init
clp evaluator
npm install --prefix clp/evaluator --no-audit --no-fund
git add -A
git commit -qm Start
clp align cancel --requirement Cancel --boundary orders --body 'The shop SHALL let a seller cancel.' --why 'Sellers ask.' --scenario 'cancels with a reason' \
  --when '판매자가 "사유"에 "품절"을 적고 "주문 취소"를 누른다' --then 'the page says "Cancelled: 품절"' --draft
echo '- **AND** "Placed" is no longer shown' >>clp/changes/cancel/specs/orders/spec.md
cat >>clp/changes/cancel/specs/orders/spec.md <<'END'

#### Scenario: 주소로 연 주문
- **GIVEN** the seller opens "/orders/7"
- **WHEN** they type "late" into "사유"
  and press "주문 취소"
- **그러면** "Cancelled: late"가 보인다
END
clp approve cancel --yes --start

cd ../shop.worktrees/cancel
echo 'exports.cancel = (reason) => "Cancelled: " + reason' >web/cancel.js
cat >cancel.test.js <<'END'
require('node:test')('cancels with a reason', () => {
  require('node:assert').strictEqual(require('./web/cancel').cancel('late'), 'Cancelled: late')
})
require('node:test')('주소로 연 주문', () => {
  require('node:assert').strictEqual(require('./web/cancel').cancel('품절'), 'Cancelled: 품절')
})
END
cat >>web/index.html <<'END'
<p id="state">Placed</p>
<label>사유 <input id="reason"></label> <button id="button">주문 취소</button>
<script>exports = {}</script><script src="/cancel.js"></script>
<script>button.onclick = () => { state.textContent = exports.cancle(reason.value) }</script>
END
git add -A
git commit -qm 'Add the button'
`

const screenFix = `
cd ../shop.worktrees/cancel
sed -i.bak s/cancle/cancel/ web/index.html && rm web/index.html.bak
git commit -qam 'Wire the button'
`

func TestEvaluationInChromium(t *testing.T) {
	shop := newShell(t).inDir("shop")
	shop.run(screenShop)
	shop.expectExitCode("clp land cancel", 1, "VERIFY: PASS", "scored 0", `"Cancelled: 품절" is not on the screen`, `"Placed" is still on the screen`)
	shop.run("clp retro", "cancel-evaluation")
	shop.run(screenFix)
	shop.run("clp land cancel", "2 scenarios, lowest score 100", "merged cancel into main")

	archives, _ := filepath.Glob(filepath.Join(shop.dir, "clp", "changes", "archive", "*-cancel"))
	if len(archives) != 1 {
		t.Fatalf("expected one archive, got %v", archives)
	}
	record, err := lifecycle.ArchivedEvaluation.Read(files.NewDir(filepath.Dir(archives[0])), filepath.Base(archives[0]))
	if err != nil {
		t.Fatal(err)
	}
	screenshots := record.Scenarios[0].Screenshots
	if len(screenshots) != 2 || screenshots[0] == screenshots[1] {
		t.Fatalf("expected different screenshots before and after, got %v", screenshots)
	}
	screenshot, _ := os.ReadFile(filepath.Join(archives[0], screenshots[1]))
	if size, err := png.DecodeConfig(bytes.NewReader(screenshot)); err != nil || size.Width != 1024 {
		t.Errorf("the screenshot is %d wide (%v)", size.Width, err)
	}
}
