package board

import (
	"testing"

	"clp/glossary"
)

func TestProse(t *testing.T) {
	p := newProseRenderer([]glossary.Term{{Term: "출하 준비", CodeName: "Prep", Avoid: []string{"packing"}}})
	for source, expected := range map[string]string{
		"one\r\ntwo\r\n\r\n## Title":         `<p class="para">one two</p><p class="head">Title</p>`,
		"- **WHEN:**출하 준비 `a<b`":             `<p class="item"><b>WHEN:</b><a class="term" href="#term-0">출하 준비</a> <code>a&lt;b</code></p>`,
		"**Reason**: a\n**Migration**: b":    `<p class="para"><b>Reason</b>: a</p><p class="para"><b>Migration</b>: b</p>`,
		"2. packing **open":                  `<p class="item numbered">2. packing **open</p>`,
		"<img src=x> [a](javascript:b) &lt;": `<p class="para">&lt;img src=x&gt; [a](javascript:b) &amp;lt;</p>`,
		"```sh\n- **a**\n```\n<!-- b -->":    `<p class="verbatim">sh` + "\n" + `- **a**</p><p class="verbatim muted">&lt;!-- b --&gt;</p>`,
		"- a\n  ```\n  b\n  ```":             `<p class="item">a</p><p class="verbatim">b</p>`,
	} {
		if actual := string(p.render(source)); actual != expected {
			t.Errorf("%q:\n got %s\nexpected %s", source, actual, expected)
		}
	}
}

func TestWordDiff(t *testing.T) {
	for _, c := range []struct{ name, before, after, expected string }{
		{"rewrapped", "a b\nc", "a\nb c", `<p class="para">a b c</p>`},
		{"one word", "within 30 days.", "within 14 days.", `<p class="para reworded">within <del>30</del><ins>14</ins> days.</p>`},
		{"a phrase", "it is very late now", "it is quite early now", `<p class="para reworded">it is <del>very late</del><ins>quite early</ins> now</p>`},
		{"Korean", "- 주문이 바로 취소된다", "- 주문이 내일 취소된다", `<p class="item reworded">주문이 <del>바로</del><ins>내일</ins> 취소된다</p>`},
		{"no spaces", "注文を取消す", "注文を変更す", `<p class="para reworded">注文を<del>取消</del><ins>変更</ins>す</p>`},
		{"unlike", "a b", "c d", `<p class="para del"><del>a b</del></p><p class="para ins"><ins>c d</ins></p>`},
		{"added before an edit", "- a b c", "- x\n- a b <", `<p class="item ins"><ins>x</ins></p><p class="item reworded">a b <del>c</del><ins>&lt;</ins></p>`},
	} {
		if actual := string(newProseRenderer(nil).renderDiff(c.before, c.after)); actual != c.expected {
			t.Errorf("%s:\n got %s\nexpected %s", c.name, actual, c.expected)
		}
	}
}
