package steps

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"

	"clp/internal/text"
	"clp/spec/stepblock"
)

// Send sends request to its URL only: it uses no proxy and follows no redirect.
func Send(request *http.Request) (*http.Response, error) {
	return (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
}

func isDialError(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && failure.Op == "dial"
}

func sendRequest(ctx context.Context, s stepblock.Step, v *variables) attempt {
	request, err := buildRequest(ctx, s.Request, v)
	if err != nil {
		return newNotStartedAttempt(err)
	}
	response, err := Send(request)
	if isDialError(err) {
		return attempt{failures: []string{err.Error()}, notRunReason: "cannot connect to " + request.URL.Host}
	} else if err != nil {
		return attempt{failures: []string{"the request failed: " + err.Error()}}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxOutputBytes+1))
	actual := attempt{output: string(body), complete: err == nil, truncated: len(body) > maxOutputBytes}
	if actual.truncated { // the last line may end in part of a secret
		actual.output = actual.output[:strings.LastIndexByte(actual.output, '\n')+1]
	}
	expected, status := s.Expect.Code, response.StatusCode
	switch {
	case err != nil:
		actual.failures = []string{"cannot read the response body: " + err.Error()}
	case expected != nil && status != *expected:
		actual.failures = []string{fmt.Sprintf("status: expected %d, got %d", *expected, status)}
	case expected == nil && status/100 != 2:
		actual.failures = []string{fmt.Sprintf("status: expected 2xx, got %d", status)}
	}
	return actual
}

func buildRequest(ctx context.Context, r *stepblock.Request, v *variables) (*http.Request, error) {
	header, escapeBody := http.Header{}, verbatim
	if r.IsForm() {
		escapeBody = escapeURL
	}
	body := v.expand(r.Body, escapeBody)
	if r.JSON != nil {
		body = encodeJSON(v.expandJSON(r.JSON.Value))
		header.Set("Content-Type", "application/json")
	}
	for name, value := range r.Headers {
		header.Set(name, v.expand(value, verbatim))
	}
	host := stepblock.OriginPattern().FindString(r.URL)
	address := v.expand(host, verbatim) + v.expand(r.URL[len(host):], escapeURL)
	if err := v.err(); err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, r.Method, address, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header, request.Host = header, header.Get("Host")
	request.URL.RawQuery = escapeQuery(request.URL.RawQuery)
	if user := request.URL.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	return request, nil
}

var invalidQueryCharacters = text.Pattern(`[^!-~]+`)

// escapeQuery percent-encodes spaces and non-ASCII characters, which net/url encodes only in a path.
func escapeQuery(query string) string {
	return invalidQueryCharacters().ReplaceAllStringFunc(query, escapeURL)
}
