package board

import (
	"fmt"
	"path"

	"clp/internal/codediff"
	"clp/review"
)

// Limits on the diff lines in the page.
const (
	maxLinesPerFile   = 2000
	maxLinesPerChange = 20_000
)

type codeFile struct {
	Heading        string
	Added, Removed int
	Lines          []codeLine
	// Omitted counts the lines that are past the limit.
	Omitted int
}

type codeLine struct {
	// Kind is "add", "del", "hunk" or "".
	Kind, Sign, Text string
	// Number is the line number in the new file, or 0.
	Number  int
	Remarks []*remark
}

// A remark is a reviewer's finding. Anchor is set if the diff shows its line.
type remark struct {
	review.Remark
	Anchor string
}

// addCode adds the diff, with each finding of a verdict that is not stale attached to its line.
func (v *changeView) addCode(diff codediff.Diff) {
	remainingLines := maxLinesPerChange
	for _, file := range diff {
		fileView := codeFile{Heading: file.Heading()}
		fileView.Added, fileView.Removed = codediff.Diff{file}.CountLines()
		v.Added, v.Removed = v.Added+fileView.Added, v.Removed+fileView.Removed
		for number, content := range file.Patch.Lines() {
			line := newCodeLine(number, content)
			line.Remarks = v.anchorRemarks(file.NewPath, line.Number)
			if len(line.Remarks) == 0 && (remainingLines <= 0 || len(fileView.Lines) >= maxLinesPerFile) {
				fileView.Omitted++
				continue
			}
			fileView.Lines, remainingLines = append(fileView.Lines, line), remainingLines-1
		}
		v.Files = append(v.Files, fileView)
	}
}

func newCodeLine(number int, content string) codeLine {
	switch sign, rest := content[:1], content[1:]; sign {
	case "+":
		return codeLine{Kind: "add", Sign: sign, Text: rest, Number: number}
	case "-":
		return codeLine{Kind: "del", Sign: sign, Text: rest}
	case " ":
		return codeLine{Text: rest, Number: number}
	}
	return codeLine{Kind: "hunk", Text: content}
}

func (v *changeView) setVerdict(verdict *review.Verdict) {
	v.Verdict = verdict
	if verdict != nil {
		for _, parsed := range verdict.Findings {
			v.Remarks = append(v.Remarks, &remark{Remark: parsed})
		}
	}
}

func (v *changeView) anchorRemarks(file string, line int) (remarks []*remark) {
	for i, r := range v.Remarks {
		if !v.IsVerdictStale && line > 0 && r.Line == line && path.Clean(r.File) == file {
			r.Anchor = fmt.Sprintf("%s/finding-%d", v.Anchor, i+1)
			remarks = append(remarks, r)
		}
	}
	return remarks
}
