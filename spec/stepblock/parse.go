package stepblock

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"clp/internal/finding"
	"clp/internal/text"
)

type parser struct {
	nodeReader
	captured []string // by the steps read so far
	commands []commandUse
}

// Parse reads a verify block whose first line is firstLine of file. It returns
// no steps if any finding is an error.
func Parse(source, file string, firstLine int) ([]Step, finding.List) {
	p := parser{file: file, firstLine: firstLine}
	root := p.parseYAML(source)
	if root == nil {
		return nil, p.findings
	}
	if root.Kind != yaml.SequenceNode || len(root.Content) == 0 {
		p.report(root, finding.New("step-none", "the verify block contains no list of steps").
			WithFix(`begin each step with a dash, as in "- run: <shell command>"`))
		return nil, p.findings
	}
	steps := make([]Step, len(root.Content))
	for i, n := range root.Content {
		steps[i] = p.parseStep(n)
	}
	for _, use := range p.commands {
		p.checkCommand(use)
	}
	if p.findings.Failed() {
		steps = nil
	}
	return steps, p.findings.Sorted()
}

func (p *parser) parseStep(n *yaml.Node) Step {
	findingCount := len(p.findings)
	f := p.readFields(n, "a step", "name", "run", "http", "expect", "capture", "poll", "timeout")
	if (f["run"] == nil) == (f["http"] == nil) && len(p.findings) == findingCount {
		p.reportInvalid(n, `give each step one of them, and begin the next with "- "`, `a step needs either "run" or "http"`)
	}
	s := Step{Line: p.lineOf(n), Poll: p.readDuration(f["poll"], "poll"), Timeout: p.readDuration(f["timeout"], "timeout")}
	if f["http"] != nil {
		s.Request = p.parseRequest(f["http"])
		s.Name = s.Request.Method + " " + s.Request.URL
	} else if f["run"] != nil {
		s.Command = p.readNonBlank(f["run"], "run")
		s.Name = s.Command
		p.commands = append(p.commands, commandUse{f["run"], len(p.captured)})
	}
	s.Name = text.OneLine(cmp.Or(p.readString(f["name"], "name"), s.Name))
	if f["expect"] != nil {
		s.Expect = p.parseExpectation(f["expect"], s.Request != nil)
	}
	if f["capture"] != nil {
		for _, e := range p.readEntries(f["capture"], "capture") {
			s.Captures = append(s.Captures, p.parseCapture(e))
		}
	}
	return s
}

var httpToken = text.Pattern(`^[A-Za-z][A-Za-z0-9_-]*$`)

func (p *parser) parseRequest(n *yaml.Node) *Request {
	findingCount := len(p.findings)
	f := p.readFields(n, "http", "method", "url", "headers", "body", "json")
	r := &Request{Method: strings.ToUpper(cmp.Or(p.readNonBlank(f["method"], "method"), http.MethodGet)), Headers: map[string]string{}}
	if f["url"] != nil {
		r.URL = p.parseURL(f["url"])
	} else if len(p.findings) == findingCount {
		p.reportInvalid(n, "add one, as in url: http://127.0.0.1:${CLP_PORT}/orders", "http has no url")
	}
	if !httpToken().MatchString(r.Method) {
		p.reportInvalid(f["method"], "write one word, such as POST", "%q is not an HTTP method", r.Method)
	}
	if f["headers"] != nil {
		for _, e := range p.readEntries(f["headers"], "headers") {
			if !httpToken().MatchString(e.key.Value) {
				p.reportInvalid(e.key, "use letters, digits and dashes", "%q is not a header name", e.key.Value)
			}
			r.Headers[http.CanonicalHeaderKey(e.key.Value)] = p.readString(e.value, "a header")
			p.checkReferences(e.value)
		}
	}
	r.Body, r.JSON = p.readString(f["body"], "body"), p.parseJSON(f["json"])
	switch body := f["body"]; {
	case body != nil && r.JSON != nil:
		p.reportInvalid(body, "remove one of them", `http has both "body" and "json"`)
	case p.usesCapture(r.Body) && !r.IsForm():
		p.reportInvalid(body, `send it with "json", or set Content-Type: `+formType, "a captured value cannot be escaped in this body")
	default:
		p.checkReferences(body)
	}
	return r
}

// OriginPattern matches the scheme, host and port of an HTTP URL.
var OriginPattern = text.Pattern(`^(?i)https?://[^/?#]+`)

func (p *parser) parseURL(n *yaml.Node) string {
	address := p.readString(n, "url")
	p.checkReferences(n)
	_, err := url.Parse(ReferencePattern().ReplaceAllString(address, "0"))
	switch host := OriginPattern().FindString(address); {
	case host == "" || err != nil:
		p.reportInvalid(n, "write it in full, as in http://127.0.0.1:${CLP_PORT}/orders", "%q is not an http or https address", address)
	case p.usesCapture(host):
		p.reportInvalid(n, "use it in the path or the query", "a captured value cannot choose the host or port")
	}
	return address
}

func (p *parser) parseJSON(n *yaml.Node) *jsonValue {
	if n == nil {
		return nil
	}
	return &jsonValue{p.readJSON(n, p.checkReferences)}
}

func (p *parser) parseExpectation(n *yaml.Node, isRequest bool) Expectation {
	subject, code, minimum, maximum := "a command's expect", "exit", 0, 255
	if isRequest {
		subject, code, minimum, maximum = "a request's expect", "status", 100, 599
	}
	f := p.readFields(n, subject, code, "output", "contains", "matches", "json")
	e := Expectation{
		Code:     p.readInt(f[code], code, minimum, maximum),
		Contains: p.readNonBlank(f["contains"], "contains"),
		Matches:  p.parseRegexp(f["matches"]),
		JSON:     p.parseJSON(f["json"]),
	}
	if f["output"] != nil {
		e.Output = new(p.readString(f["output"], "output"))
	}
	p.checkReferences(f["output"])
	p.checkReferences(f["contains"])
	return e
}

func (p *parser) parseRegexp(n *yaml.Node) string {
	expr := p.readNonBlank(n, "matches")
	p.checkReferences(n)
	if _, err := regexp.Compile(ReferencePattern().ReplaceAllString(expr, "x")); err != nil {
		p.reportInvalid(n, "write it in RE2 syntax, inside single quotes", "%v", err)
	}
	return expr
}

func (p *parser) parseCapture(e mappingEntry) Capture {
	c := Capture{Name: e.key.Value}
	if !variableName().MatchString(c.Name) {
		p.reportInvalid(e.key, "use ASCII letters, digits and _, as in order_id", "%q cannot name a value", c.Name)
	} else if isReserved(c.Name) {
		p.report(e.key, finding.New("step-reserved-name", "capturing %s would change how later commands run", c.Name).
			WithFix("choose a lower-case name of your own, such as order_id"))
	}
	switch source := e.value.Value; {
	case e.value.Kind == yaml.MappingNode:
		c.Pattern = p.parseRegexp(p.readFields(e.value, "a capture", "matches")["matches"])
	case jsonPath().MatchString(source):
		c.Path = source
	case source != "output":
		p.reportInvalid(e.value, `write output, a JSON path such as $.items[0].id, or {matches: 'id=(\d+)'}`, "%q is not a capture source", source)
	}
	p.captured = append(p.captured, c.Name)
	return c
}
