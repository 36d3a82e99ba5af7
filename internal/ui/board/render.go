package board

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"slices"
	"strings"
	"time"

	"clp/internal/secret"
	"clp/internal/text"
)

//go:embed assets
var assets embed.FS

func (p *page) render() ([]byte, error) {
	style, script := readAsset("board.css"), readAsset("board.js")
	templates, err := template.New("page.html").Funcs(template.FuncMap{
		"style":  func() template.CSS { return template.CSS(style) },
		"script": func() template.JS { return template.JS(script) },
		"policy": func() string {
			return "default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'; style-src " + formatHashSource(style) + "; script-src " + formatHashSource(script)
		},
		"prose":         p.prose.render,
		"diff":          p.prose.renderDiff,
		"anchor":        p.findAnchor,
		"count":         text.Count,
		"quote":         text.ShellQuote,
		"join":          strings.Join,
		"formatRFC3339": func(at time.Time) string { return at.UTC().Format(time.RFC3339) },
		"formatMinute":  func(at time.Time) string { return at.UTC().Format("2006-01-02 15:04 UTC") },
		"colorClass":    getColorClass,
	}).ParseFS(assets, "assets/*.html")
	if err != nil {
		return nil, err
	}
	out := pageWriter{assets: []string{style, script}}
	err = templates.Execute(&out, p)
	return out.page.Bytes(), err
}

// findAnchor returns the id of a change's section, or "" if it has none, as after a pull request has merged long ago.
func (p *page) findAnchor(change string) string {
	for _, views := range [][]*changeView{p.Open, p.Landed} {
		if i := slices.IndexFunc(views, func(view *changeView) bool { return view.Name == change }); i >= 0 {
			return views[i].Anchor
		}
	}
	return ""
}

// A pageWriter masks secrets, and escapes control characters as the terminal does, so that none can reorder what a person reads.
type pageWriter struct {
	page bytes.Buffer
	// assets are written unchanged, since the content security policy has their hashes.
	assets []string
}

// Write gets each value of the template in one call.
func (w *pageWriter) Write(html []byte) (int, error) {
	content := string(html)
	if !slices.Contains(w.assets, content) {
		content = strings.ReplaceAll(text.Printable(secret.Mask(content)), "<U+", "&lt;U+")
	}
	w.page.WriteString(content)
	return len(html), nil
}

// readAsset returns an embedded file as it is written to the page.
func readAsset(name string) string {
	content, _ := assets.ReadFile("assets/" + name) // it is compiled in
	return text.Printable(string(content))
}

func formatHashSource(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// getColorClass returns the colour class for state.
func getColorClass(state string) string {
	switch state {
	case "proven", "passed", "pass", "PASS", "added", "landed", "running", "ready", "low":
		return "good"
	case "failed", "fail", "FAIL", "missing", "removed", "dead", "handoff", "rework", "stopped", "reverted", "high", "error":
		return "bad"
	case "PASS, stale", "FAIL, stale", "medium", "edited", "skipped", "warning", "terms", "contract", "verdict", "review", "merge", "screens", "push", "merged", "waiting":
		return "warn"
	case "building", "approved", "modified", "renamed":
		return "info"
	}
	return ""
}
