//go:build e2e

package e2e

import (
	"path/filepath"
	"testing"
)

// boardShop takes changes of a small shop to every stage, with the real commands.
const boardShop = `
git init -q -b main shop && cd shop && mkdir -p src tests clp/specs/orders
cat >clp.yaml <<'END'
checks:
  - {name: test, run: sh run-tests.sh, report: stdout}
review:
  command: sh reviewer.sh
risk:
  medium: ["src/refund*"]
END
cat >run-tests.sh <<'END'
n=0 status=0
for test in tests/*.sh; do
  n=$((n + 1)) name=$(basename "$test" .sh)
  if sh "$test" >&2; then echo "ok $n - $name"; else echo "not ok $n - $name"; status=1; fi
done
echo "1..$n"
exit $status
END
cat >reviewer.sh <<'END'
cat >/dev/null
cat "$HOME/verdict.json"
END
cat >src/cancel.sh <<'END'
# Says whether an order of this age, in hours, may be cancelled.
may_cancel() {
	[ "$1" -le 24 ]
}
END
echo '. src/cancel.sh; may_cancel 1' >'tests/Cancelled in time.sh'
cat >clp/glossary.md <<'END'
| Term | Meaning | Code name | Avoid |
|---|---|---|---|
| seller | someone who sells through the shop | Seller | vendor |
| 출하 준비 | 주문 품목을 집어 포장하는 일 | ShipmentPreparation | 배송 준비 |
END
cat >clp/specs/orders/spec.md <<'END'
# orders Specification

## Purpose
Orders covers how a seller places and cancels an order.

## Requirements

### Requirement: Cancel an order
The shop SHALL let a seller cancel an order within 24 hours of placing it.

#### Scenario: Cancelled in time
- **WHEN** a seller cancels an order after one hour
- **THEN** the order is cancelled and its stock is released

### Requirement: 출하 준비 알림
출하 준비가 시작되면 판매자에게 알려야 한다(SHALL).

#### Scenario: 알림 발송
- **WHEN** 주문의 출하 준비가 시작된다
- **THEN** 판매자가 알림을 받는다
END
git add -A && git commit -qm Start
verdict() { echo "{\"verdict\":\"pass\",\"findings\":[$1]}" >"$HOME/verdict.json"; }
open() { clp align "$1" --boundary "$2" --requirement "$3" --body "$4" --why "$5" --scenario "$6" --when "$7" --then "$8" $9; }
build() (cd "../shop.worktrees/$1" && echo "$3" >"src/$1" && echo "grep -q done src/$1" >"tests/$2.sh" && git add -A && git commit -qm Build -m "$4")

verdict
for report in daily weekly monthly yearly; do
  open "add-$report-report" reports "The $report report" "The shop SHALL send a seller a $report report." "Sellers add up their sales by hand." \
    "The $report report is sent" "the period ends" "the seller gets the report" "--yes --start"
  build "add-$report-report" "The $report report is sent" done "$([ $report = weekly ] || echo 'Assisted-by: agent')"
  clp land "add-$report-report" --approve
done
clp autonomy defect add-monthly-report --why "February is left out"
clp backlog add "부분 취소" --boundary orders --body "판매자는 출하 준비 전에 일부 품목만 취소할 수 있다."

clp align extend-cancel-window --draft --modify "Cancel an order" --why "A third of support calls come from sellers who notice a mistake on the second day." \
  --scenario "Cancelled on the second day" --when "a seller cancels an order after 30 hours" --then "the order is cancelled and its stock is released"
delta=clp/changes/extend-cancel-window/specs/orders/spec.md
sed 's/24 hours of placing it/48 hours of paying for it/' $delta >edited && mv edited $delta
clp approve extend-cancel-window --yes --start
(cd ../shop.worktrees/extend-cancel-window && sed 's/24/48/' src/cancel.sh >edited && mv edited src/cancel.sh &&
  echo '. src/cancel.sh; may_cancel 30' >'tests/Cancelled on the second day.sh' && git add -A && git commit -qm Extend)
verdict '{"file":"src/cancel.sh","line":3,"message":"The age still counts from placing the order, not from paying."}'
clp land extend-cancel-window || [ $? = 3 ]

open refund-on-cancel payments "Refund" "The shop SHALL refund a cancelled order." "Refunds are made by hand." \
  "A paid order is refunded" "a paid order is cancelled" "the money goes back" "--yes --start"
build refund-on-cancel "A paid order is refunded" unfinished ""
clp verify refund-on-cancel || [ $? = 1 ]

open hold-stock stock "재고 할당" "주문이 들어오면 재고를 할당해야 한다(SHALL)." "품절된 상품이 계속 팔린다." \
  "재고가 있으면 할당" "출하 준비 전의 주문이 들어온다" "재고가 할당된다" --draft
clp glossary propose "재고 할당" --change hold-stock --meaning "주문을 위해 재고를 잡아 두는 일" --code-name StockHold
open export-orders orders "Export" "The shop SHALL export a seller's orders as CSV." "Accountants ask for the orders as a file." \
  "Orders are exported" "a seller asks for an export" "a CSV file is downloaded" --draft
`

// boardMarkup puts $MARKUP wherever a user's text reaches the page.
const boardMarkup = `
cd shop
open() { clp align "$1" --boundary orders --requirement "$1 $MARKUP" --body "The shop SHALL $1 $MARKUP" --why "$MARKUP" --scenario "$1" --when "$MARKUP" --then "$MARKUP" $2; }
clp backlog add "Later $MARKUP" --boundary orders --body "Later $MARKUP"
for change in landed waiting; do
  open $change --draft
  clp glossary propose "$change word" --change $change --meaning "$MARKUP" --code-name "Word$change"
  clp glossary approve "$change word"
  clp approve $change --yes --start
  (cd ../shop.worktrees/$change && printf '%s \033[31m\342\200\256\n' "$MARKUP" >"src/<b>$change" && echo "test -f 'src/<b>$change'" >tests/$change.sh && git add -A && git commit -qm Build)
  echo "{\"verdict\":\"pass\",\"findings\":[{\"file\":\"src/<b>$change\",\"line\":1,\"message\":\"$MARKUP\"}]}" >"$HOME/verdict.json"
  clp land $change || [ $? = 3 ]
done
clp merge-gate landed --approve
clp autonomy defect landed --why "$MARKUP"
`

// writeBoard runs scripts in a new directory, and returns the address of the shop's board.
func writeBoard(t *testing.T, env []string, scripts ...string) string {
	t.Helper()
	s := newShell(t, append(env, "HOME="+t.TempDir())...)
	for _, script := range append(scripts, "clp -C shop board --out ../board.html") {
		s.run(script)
	}
	return "file://" + filepath.Join(s.dir, "board.html")
}
