package markdown

import (
	"bytes"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"

	"clp/internal/finding"
)

// goldmark's nodes have no end, so each of its block parsers is wrapped to
// record what it reads. Quotes and HTML other than comments are left as prose:
// neither may hide a heading.
var blockParser = sync.OnceValue(func() parser.Parser {
	return parser.New(parser.WithDefaultParsers(false), parser.WithBlockParsers(
		util.Prioritized[parser.BlockParser](listParser{parser.NewListParser()}, 1),
		util.Prioritized(parser.NewListItemParser(), 2),
		util.Prioritized[parser.BlockParser](headingParser{parser.NewATXHeadingParser()}, 3),
		util.Prioritized[parser.BlockParser](fenceParser{parser.NewFencedCodeBlockParser()}, 4),
		util.Prioritized[parser.BlockParser](commentParser{parser.NewHTMLBlockParser()}, 5),
		util.Prioritized[parser.BlockParser](proseParser{parser.NewParagraphParser()}, 6),
	))
})

// An outliner is goldmark's context for one document.
type outliner struct {
	parser.Context
	doc        *Document
	firstLine  int
	blockCount int
	// openers caches the next offset of each delimiter that may open a fence or a comment.
	openers [3]int
}

// A limitExceeded aborts a parse by panic, since goldmark's block parsers cannot return an error.
type limitExceeded struct{ error }

// countBlock counts one heading or list at the list nesting depth, and enforces the limits.
func (o *outliner) countBlock(reader text.Reader, depth int) {
	o.blockCount++
	if depth > MaxNesting {
		panic(limitExceeded{finding.New("too-deep", "lists nest more than %d deep", MaxNesting).
			At(o.doc.File, o.currentLine(reader).Number).WithFix("flatten the list").Invalid()})
	}
	if o.blockCount > MaxBlocks {
		panic(limitExceeded{finding.New("too-large", "the file is over the limit of %d headings and lists", MaxBlocks).
			At(o.doc.File, 0).WithFix("split it into several files").Invalid()})
	}
}

func buildOutline(doc *Document) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case limitExceeded:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	body := doc.Text[doc.BodyStart:]
	o := &outliner{Context: parser.NewContext(), doc: doc, firstLine: doc.Line(doc.BodyStart)}
	doc.Headings = make([]Heading, 0, min(strings.Count(body, "#")/3, MaxBlocks))
	blockParser().ParseStringSource(body, parser.WithContext(o))
	return nil
}

// currentLine returns the reader's whole current line.
func (o *outliner) currentLine(reader text.Reader) Line {
	number, segment := reader.Position()
	start := strings.LastIndexByte(o.doc.Text[:o.doc.BodyStart+segment.Start], '\n') + 1
	content := strings.TrimRight(o.doc.Text[start:o.doc.BodyStart+segment.Stop], "\r\n")
	return Line{Span{start, start + len(content)}, o.firstLine + number, content}
}

func (o *outliner) lastVerbatim() *Verbatim { return &o.doc.Verbatims[len(o.doc.Verbatims)-1] }

type listParser struct{ parser.BlockParser }

func (p listParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	node, state := p.BlockParser.Open(parent, reader, pc)
	if node == nil {
		return nil, state
	}
	depth := 0
	for ancestor := parent; ancestor != nil; ancestor = ancestor.Parent() {
		depth++
	}
	pc.(*outliner).countBlock(reader, (depth+1)/2) // a level is a list and an item
	return node, state
}

type headingParser struct{ parser.BlockParser }

func (p headingParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	o := pc.(*outliner)
	line := o.currentLine(reader)
	unindented := strings.TrimLeft(line.Text, " ")
	title := strings.TrimLeft(unindented, "#")
	level := len(unindented) - len(title)
	if level == 0 || level > 6 || len(line.Text)-len(unindented) > 3 {
		return nil, parser.NoChildren
	}
	node, state := p.BlockParser.Open(parent, reader, pc)
	switch heading, _ := node.(*ast.Heading); {
	case heading == nil && level == 1:
		return nil, state
	case heading == nil: // "###Requirement:" is a heading in OpenSpec, though not in CommonMark
		node = ast.NewThematicBreak()
		reader.AdvanceToEOL()
	case len(heading.Source()) > 0:
		source := heading.Source()[0]
		title = o.doc.Text[o.doc.BodyStart+source.Start : o.doc.BodyStart+source.Stop]
		heading.SetSource(nil) // nothing for goldmark's inline pass to scan
	}
	o.countBlock(reader, 0)
	o.doc.Headings = append(o.doc.Headings, Heading{line.Span, level, line.Number, strings.TrimSpace(title)})
	return node, state
}

// Continue skips the text up to the next heading if no fence or comment opens in it.
// Lists only affect where fences and comments end, so such text needs no parsing.
func (headingParser) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	o := pc.(*outliner)
	_, line := reader.Position()
	start := o.doc.BodyStart + line.Start
	end := findPlainTextEnd(o.doc.Text, start)
	if end == start || node.Parent().Kind() != ast.KindDocument || o.findNextOpener(start) < end {
		return parser.Close
	}
	for ; o.doc.BodyStart+line.Stop < end; _, line = reader.Position() {
		reader.AdvanceLine()
	}
	return parser.Continue | parser.NoChildren
}

// findPlainTextEnd returns the offset of the next line that starts with #, if it is an unindented
// heading, which closes every list, or len(s) if there is no such line. Otherwise it returns start.
func findPlainTextEnd(s string, start int) int {
	for offset := start; ; offset++ {
		next := strings.IndexByte(s[offset:], '#')
		if next < 0 {
			return len(s)
		}
		offset += next
		before := strings.TrimRight(s[:offset], " \t")
		if !strings.HasSuffix(before, "\n") {
			continue
		}
		if len(before) == offset && strings.HasPrefix(s[offset:], "##") && !strings.HasPrefix(s[offset:], "#######") {
			return offset
		}
		return start
	}
}

func (o *outliner) findNextOpener(from int) int {
	for i, delimiter := range [...]string{"```", "~~~", "<!--"} {
		if o.openers[i] < from {
			o.openers[i] = len(o.doc.Text)
			if next := strings.Index(o.doc.Text[from:], delimiter); next >= 0 {
				o.openers[i] = from + next
			}
		}
	}
	return min(o.openers[0], o.openers[1], o.openers[2])
}

type fenceParser struct{ parser.BlockParser }

func (p fenceParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	o := pc.(*outliner)
	line := o.currentLine(reader)
	opening, _ := reader.PeekLine()
	node, state := p.BlockParser.Open(parent, reader, pc)
	if node != nil {
		info := string(bytes.TrimSpace(bytes.TrimLeft(opening, " \t`~")))
		o.doc.Verbatims = append(o.doc.Verbatims, Verbatim{Span: line.Span, Info: info})
	}
	return node, state
}

func (p fenceParser) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	o := pc.(*outliner)
	fence := o.lastVerbatim()
	fence.End = o.currentLine(reader).End
	state := p.BlockParser.Continue(node, reader, pc)
	fence.Closed = state&parser.Continue == 0
	if fence.Closed {
		fence.Content = string(node.(*ast.CodeBlock).Value.Bytes(reader.Source()))
	}
	return state
}

type commentParser struct{ parser.BlockParser }

func (p commentParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if opening, _ := reader.PeekLine(); !bytes.HasPrefix(bytes.TrimSpace(opening), []byte("<!--")) {
		return nil, parser.NoChildren
	}
	o := pc.(*outliner)
	line := o.currentLine(reader)
	node, state := p.BlockParser.Open(parent, reader, pc)
	if node != nil {
		o.doc.Verbatims = append(o.doc.Verbatims, Verbatim{Span: line.Span, Comment: true})
		o.lastVerbatim().extendComment(line)
	}
	return node, state
}

func (p commentParser) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	o := pc.(*outliner)
	if comment := o.lastVerbatim(); !comment.Closed {
		comment.extendComment(o.currentLine(reader))
	}
	return p.BlockParser.Continue(node, reader, pc)
}

func (v *Verbatim) extendComment(line Line) {
	v.End = line.End
	if offset := strings.Index(line.Text, "-->"); offset >= 0 {
		v.End, v.Closed = line.Start+offset+len("-->"), true
	}
}

type proseParser struct{ parser.BlockParser }

func (proseParser) Close(node ast.Node, _ text.Reader, _ parser.Context) {
	node.(*ast.Paragraph).SetSource(nil)
}

// CanAcceptIndentedLine makes indented code, which cannot contain a heading, parse as prose.
func (proseParser) CanAcceptIndentedLine() bool { return true }
