//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// A boardTab is a board that is open in Chromium.
type boardTab struct {
	*testing.T
	ctx context.Context
}

// openBoard fails the test if the page logs anything, as it does for an exception or a breach of its policy.
func openBoard(t *testing.T, address string) boardTab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	ctx, cancelTimeout := context.WithTimeout(context.Background(), 3*time.Minute)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	messages, consoleDone := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(consoleDone)
		for message, err := range messages {
			if err != nil {
				return
			}
			t.Errorf("the page logged: %s", message)
		}
	}()
	t.Cleanup(func() {
		closeTab()
		stopBrowser()
		cancelTimeout()
		<-consoleDone
	})
	tab := boardTab{t, ctx}
	tab.runActions(chromedp.EmulateViewport(1200, 900), chromedp.Navigate(address))
	return tab
}

func (b boardTab) runActions(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

// expect waits for an expression to have a value, as text. text(selector) is what a person sees of the matches.
func (b boardTab) waitForValue(expression, expected string) {
	b.Helper()
	const text = `const text = (s) => [...document.querySelectorAll(s)].filter((e) => e.checkVisibility()).map((e) => e.textContent.trim()).join("|");`
	var actual string
	var err error
	for range 400 {
		if actual, err = chromedp.Run(b.ctx, chromedp.Evaluate[string]("{"+text+"String("+expression+")}")); err == nil && actual == expected {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	b.Errorf("%s is %q (%v), expected %q", expression, actual, err, expected)
}

func (b boardTab) showView(view string) {
	b.Helper()
	b.waitForValue(fmt.Sprintf("(location.hash = %q, document.querySelector('.shown').id)", view), view)
}

func (b boardTab) setColorScheme(scheme string) {
	b.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}); err != nil {
		b.Fatal(err)
	}
}

// saveScreenshot saves a screenshot if CLP_E2E_SCREENSHOTS names a directory.
func (b boardTab) saveScreenshot(name string) {
	b.Helper()
	if dir := os.Getenv("CLP_E2E_SCREENSHOTS"); dir != "" {
		screenshot, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name+".png"), screenshot, 0o666)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}

func TestBoard(t *testing.T) {
	address := writeBoard(t, nil, boardShop)
	for name, test := range map[string]func(boardTab){"a change": testChangeView, "canon": testCanonSearch, "screens": testViewportWidths} {
		t.Run(name, func(t *testing.T) { test(openBoard(t, address)) })
	}
}

func testChangeView(b boardTab) {
	b.waitForValue(`text(".queue code").split("|").sort()`, "clp approve export-orders,clp glossary review hold-stock,clp merge-gate extend-cancel-window")
	b.runActions(chromedp.KeyEvent("j"))
	b.waitForValue(`text("h1")`, "extend-cancel-window")
	b.waitForValue(`document.activeElement.tagName`, "H1")
	b.waitForValue(`text(".reworded del") + " > " + text(".reworded ins")`, "24|placing > 48|paying for")
	b.waitForValue(`text(".proofs .test")`, "Cancelled on the second day passed")
	b.waitForValue(`text(".line:has(+ .remark) span")`, `[ "$1" -le 48 ]`)
	b.runActions(chromedp.Focus(".shown .notes a"), chromedp.KeyEvent(kb.Enter))
	b.waitForValue(`document.activeElement.className`, "remark")
	b.runActions(chromedp.KeyEvent("j"))
	b.waitForValue(`text(".proofs .test.bad")`, "A paid order is refunded failed")
	b.waitForValue(`text(".facts").includes("medium src/refund-on-cancel matches src/refund*")`, "true")
	b.showView("record")
	b.waitForValue(`text(".plot title, .figure")`, "25% over the threshold of 20%|1 over the threshold of 0")
	b.waitForValue(`document.querySelectorAll(".plot circle").length`, "8")
}

func testCanonSearch(b boardTab) {
	// Unlike a keyboard, the driver types a key's character also where the page has taken the key.
	b.runActions(chromedp.KeyEvent("/"), chromedp.KeyEvent(kb.Backspace), chromedp.KeyEvent("WEEKLY sent"))
	b.waitForValue(`text(".requirement h3, .origin, .requirement .chip, #found")`, "1 found|The weekly report|brought by add-weekly-report|proven")
	b.runActions(chromedp.KeyEvent(strings.Repeat(kb.Backspace, len("WEEKLY sent"))), chromedp.KeyEvent("알림"))
	b.waitForValue(`text(".requirement h3")`, "출하 준비 알림")
	b.runActions(chromedp.KeyEvent(kb.Tab), chromedp.KeyEvent(kb.Tab), chromedp.KeyEvent(kb.Tab))
	b.waitForValue(`text("#tip dt, #tip dt + dd")`, "출하 준비|주문 품목을 집어 포장하는 일")
	b.saveScreenshot("search")
	b.runActions(chromedp.KeyEvent(kb.Escape))
	b.waitForValue(`text("#tip")`, "")
}

func testViewportWidths(b boardTab) {
	const isDark = `getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128`
	for _, screen := range []struct {
		scheme string
		width  int64
	}{{"light", 1200}, {"dark", 1200}, {"light", 360}} {
		b.setColorScheme(screen.scheme)
		b.runActions(chromedp.EmulateViewport(screen.width, 700))
		b.waitForValue(isDark, fmt.Sprint(screen.scheme == "dark"))
		for _, view := range []string{"overview", "requirements", "change-extend-cancel-window", "change-refund-on-cancel", "change-hold-stock", "canon", "record"} {
			b.showView(view)
			b.waitForValue(`document.documentElement.scrollWidth <= innerWidth`, "true")
			b.saveScreenshot(fmt.Sprintf("%s-%s-%d", view, screen.scheme, screen.width))
		}
	}
	b.runActions(chromedp.Focus("#theme"), chromedp.KeyEvent(kb.Enter))
	b.waitForValue(isDark, "true")
}

func TestBoardEscapesUserText(t *testing.T) {
	const markup = `</title></textarea><marquee id='x'>m</marquee><img src=x> [link](javascript:void) &amp;`
	b := openBoard(t, writeBoard(t, []string{"MARKUP=" + markup}, boardShop, boardMarkup))
	b.waitForValue(`document.querySelectorAll("marquee, img, body script, a:not([href^='#'])").length`, "0")
	b.waitForValue(`performance.getEntriesByType("resource").length`, "0")
	b.showView("change-waiting")
	b.waitForValue(`text(".remark")`, "Reviewer "+markup)
	b.waitForValue(`text(".clause h3").split("|").find((title) => title.startsWith("waiting word"))`, "waiting word (Wordwaiting): "+markup)
	b.waitForValue(`text(".line:has(+ .remark) span")`, markup+" <U+001B>[31m<U+202E>")
	b.waitForValue(`[...document.querySelectorAll("a")].filter((a) => !document.getElementById(decodeURIComponent(a.hash.slice(1)))).map((a) => a.hash)`, "")
}
