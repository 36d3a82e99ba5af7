//go:build unix

package main

import "testing"

func TestAlignInATerminal(t *testing.T) {
	t.Parallel()
	c := newShop(t)
	s := c.startInTerminal("clp", "align", "add-order-cancel")
	s.selectItem("What is this change about?", "A new requirement")
	s.answerPrompt("requirement called?", "주문 취소")
	s.selectItem("Which boundary", "orders")
	s.answerPrompt("What must hold?", "판매자는 주문을 취소할 수 있다.")
	s.answerPrompt("Why is this change needed?", "\x1b[200~실수한 주문을\r되돌리려고\x1b[201~") // a paste of two lines
	s.answerPrompt("The usual case", "출하 준비 전이라면 취소 가능")
	s.answerPrompt("WHEN", "판매자가 출하 준비 전의 주문을 취소한다")
	s.answerPrompt("THEN", keyCtrlC)
	s.expectExitCode(130)

	// The rerun prompts only for the unanswered questions.
	s = c.startInTerminal("clp", "align", "add-order-cancel")
	s.answerPrompt("THEN", "TBD")
	s.expectOutput("placeholder")
	s.answerPrompt("THEN", "\x15주문이 취소되고 재고 할당이 풀린다다\x7f")
	s.answerPrompt("business term", "출하 준비")
	s.answerPrompt("mean?", "상품을 포장하는 단계")
	s.answerPrompt("in code?", "Seller")
	s.answerPrompt("must not be used", "배송 준비")
	s.selectItem("already belongs to", "Edit the term")
	s.answerPrompt("Term", "")
	s.answerPrompt("Meaning", "")
	s.answerPrompt("Code name", "\x15ShipmentPreparation")
	s.answerPrompt("Words to avoid", "")
	s.selectItem("Add this term", "Approve")
	s.answerPrompt("Another term?", "")
	s.answerPrompt("refused?", "출하 준비 중이면 거절")
	s.answerPrompt("WHEN", "배송 준비 중이다")
	s.expectOutput("word to avoid")
	s.answerPrompt("WHEN", "\x15출하 준비 중인 주문을 취소한다")
	s.answerPrompt("THEN", "거절된다")
	s.answerPrompt("business term", "")
	s.answerPrompt("edge case?", "")
	s.selectItem("What next?", "Review the contract")
	s.expectOutput("+ - **THEN** 주문이 취소되고 재고 할당이 풀린다\r\n")
	s.answerPrompt("Approve this contract?", "")
	s.expectExitCode(3)

	c.writeFile("../editor.sh", `sed 's/거절된다/요청이 거절된다/; s/: 주문 취소/: 주문 철회/' "$1" >"$1.new" && mv "$1.new" "$1"`)
	c.env = append(c.env, "EDITOR=sh ../editor.sh")
	s = c.startInTerminal("clp", "align", "add-order-cancel")
	s.selectItem("What next?", "Edit it")
	s.selectItem("Which file?", "specs/orders")
	s.selectItem("What next?", "Review the contract")
	s.answerPrompt("Approve this contract?", "yes")
	s.expectExitCode(0)

	c.assertFileContains("clp/backlog.md", "| 주문 철회 | orders | in progress (add-order-cancel) |")
	c.assertFileContains("clp/glossary.md", "| 출하 준비 | 상품을 포장하는 단계 | ShipmentPreparation | 배송 준비 |")
	c.assertFileContains("clp/changes/add-order-cancel/specs/orders/spec.md", "- **WHEN** 판매자가 출하 준비 전의 주문을 취소한다\n", "요청이 거절된다")
	c.assertFileContains("clp/changes/add-order-cancel/proposal.md", "Kind: M", "**Why is this change needed?**\n  실수한 주문을 되돌리려고")
	if status := c.run("git", "status", "--porcelain"); status != "" {
		t.Error(status)
	}
}

func TestSmallChangeInATerminal(t *testing.T) {
	t.Parallel()
	c := newShop(t)
	c.writeFile("clp.yaml", "checks:\n  - run: sh run-tests.sh\n")
	c.commitAll()
	s := c.startInTerminal("clp", "align", "tidy", "--start")
	s.selectItem("What is this change about?", "A refactoring")
	s.answerPrompt("cause?", "It is long.")
	s.answerPrompt("be fixed?", "Split it.")
	s.answerPrompt("affect?", "Nothing.")
	s.selectItem("What next?", "Review the contract")
	s.answerPrompt("Approve this contract?", "y")
	s.expectExitCode(0)

	c.worktree("tidy").writeFile("src/split", "half")
	c.worktree("tidy").commitAll()
	s = c.startInTerminal("clp", "land", "tidy")
	s.selectItem("+half", "Pass")
	s.answerPrompt("Merge tidy into main?", "y")
	s.expectExitCode(0)
	c.assertFileContains("src/split", "half")
}
