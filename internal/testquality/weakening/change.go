package weakening

import (
	"bytes"
	"path"
	"strings"
	"sync"

	"clp/internal/testquality/syntax"
)

// side is the test code at the base or at the head.
type side struct {
	sources       []*source
	units         []*unit
	unparsedFiles []string
	byPath        map[string]*source
}

// change contains both sides and the accumulated result.
type change struct {
	files            []File
	base, head       side
	byOldPath        map[string]File
	movedFiles       map[string]bool // the stems and directory names of moved or deleted files
	additions        *additions
	production       func() productionDiff
	productionTokens func() (base, head tokenCounts)
	untestedMessages func() map[string]bool // see findUntestedMessages
	newPlatforms     func() map[string]bool
	comments         map[string]addedComments // by old path
	reported         map[string]bool
	result           Result
}

func newChange(files []File) *change {
	c := &change{files: files, byOldPath: map[string]File{}, movedFiles: map[string]bool{}, comments: map[string]addedComments{}, reported: map[string]bool{}}
	match := matcher{}
	for _, f := range files {
		c.byOldPath[f.OldPath] = f
		if f.OldPath != f.NewPath {
			c.movedFiles[syntax.Stem(f.OldPath)], c.movedFiles[path.Base(path.Dir(f.OldPath))] = true, true
		}
		before, after := c.base.add(f.OldPath, f.Old, match), c.head.add(f.NewPath, f.New, match)
		if before != nil && after != nil {
			before.root.counterpart, after.root.counterpart = after.root, before.root
		}
	}
	c.production, c.newPlatforms = sync.OnceValue(c.diffProduction), sync.OnceValue(c.findNewPlatforms)
	c.productionTokens, c.untestedMessages = sync.OnceValues(c.countProductionTokens), sync.OnceValue(c.findUntestedMessages)
	c.base.linkHelpers()
	c.head.linkHelpers()
	return c
}

func (d *side) add(path string, content []byte, match matcher) *source {
	if !syntax.MayContainTests(path) || syntax.DetectLanguage(path) == syntax.Rust && !syntax.IsTest(path) && !bytes.Contains(content, []byte("test")) {
		return nil
	}
	s, ok := parseSource(path, content, match)
	if !ok {
		d.unparsedFiles = append(d.unparsedFiles, path)
		return nil
	}
	s.findUnits()
	s.findTestImports()
	s.collect()
	s.root.walk(func(u *unit) {
		u.collectTestMain()
		u.collectDeclarationModifier()
		if u == s.root || s.inTestCode(u) {
			d.units = append(d.units, u)
		}
	})
	if d.byPath == nil {
		d.byPath = map[string]*source{}
	}
	d.sources, d.byPath[path] = append(d.sources, s), s
	return s
}

func (c *change) report(rule string, u *unit, line int, message, evidence string) {
	w := Weakening{Rule: rule, File: u.src.Path, Line: line, Message: message, Evidence: evidence}
	if u.role == test || u.role == group {
		w.Test, w.Enclosing = u.name, u.enclosingNames()
	}
	key := strings.Join([]string{rule, w.File, u.fullName(), evidence}, "\x00")
	if !c.reported[key] {
		c.reported[key] = true
		c.result.Weakenings = append(c.result.Weakenings, w)
	}
}
