package services

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"clp/internal/config"
	"clp/internal/finding"
	"clp/internal/runner/steps"
)

// TestMain runs the test binary as a server, which is ready at its third request, if SERVE_ON is set.
func TestMain(m *testing.M) {
	if port := os.Getenv("SERVE_ON"); port != "" {
		requestCount := 0
		fmt.Println(http.ListenAndServe("127.0.0.1:"+port, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			requestCount++
			if requestCount < 3 {
				w.WriteHeader(http.StatusServiceUnavailable)
			} else {
				_ = os.WriteFile("warm", nil, 0o600)
			}
		})))
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// The server is a grandchild process, so it stops only if the whole process group is signalled.
var server = config.Service{Name: "api", Run: `(SERVE_ON=$CLP_PORT "$SERVER" & wait) & wait`, URL: "http://127.0.0.1:${CLP_PORT}/"}

func listenOnFreePort(t *testing.T) (net.Listener, []string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	executable, _ := os.Executable()
	return listener, []string{fmt.Sprint("CLP_PORT=", listener.Addr().(*net.TCPAddr).Port), "SERVER=" + executable}
}

func assertStopped(t *testing.T, address net.Addr) {
	t.Helper()
	if !steps.Poll(t.Context(), 10*time.Second, func(context.Context) bool {
		connection, err := net.Dial("tcp", address.String())
		if err == nil {
			connection.Close()
		}
		return err != nil
	}) {
		t.Error("the server still runs")
	}
}

func TestServicesStartInOrderAndStopInReverse(t *testing.T) {
	listener, env := listenOnFreePort(t)
	listener.Close()
	dir := t.TempDir()
	newWorker := func(name string) config.Service {
		return config.Service{Run: "test -f warm || exit 9; trap 'echo " + name + " >> stopped; exit' TERM; sleep 600 & touch " + name + "; wait", Ready: "test -f " + name}
	}
	stop, err := Start(t.Context(), []config.Service{server, newWorker("a"), newWorker("b")}, dir, env)
	if err != nil {
		t.Fatal(err)
	}
	stop()
	stop()
	assertStopped(t, listener.Addr())
	if order, _ := os.ReadFile(filepath.Join(dir, "stopped")); string(order) != "b\na\n" {
		t.Errorf("stopped in the order %q", order)
	}
}

func TestFailureStopsEarlierServices(t *testing.T) {
	for _, c := range []struct {
		service       config.Service
		code, message string
	}{
		{config.Service{Run: "seq 99999; echo no database >&2; exit 3", Ready: "sleep 600"}, "service-exited", "99999\nno database"},
		{config.Service{Run: "true", Ready: "false"}, "service-exited", "exited with 0"},
		{config.Service{Run: "echo starting; sleep 600", Ready: "echo not yet; false", Timeout: time.Second}, "service-not-ready", "starting\nlast check: the command exited with 1\nnot yet"},
		{server, "service-port-taken", "accepts connections"},
		{config.Service{Run: "sleep 600", Ready: "test -f warm", Timeout: time.Second}, "service-port-taken", "succeeds already"},
		{config.Service{Run: "true", URL: "http://127.0.0.1:${CLP_PROT}"}, "service-invalid", "CLP_PROT"},
		{config.Service{Run: "true", URL: "localhost:80"}, "service-invalid", "http"},
		{config.Service{Run: "true"}, "service-invalid", "readiness"},
		{config.Service{Ready: "true"}, "service-invalid", "no command"},
		{config.Service{Run: "true", Ready: "true", Timeout: 30}, "service-invalid", "30ns"},
	} {
		listener, env := listenOnFreePort(t)
		listener.Close()
		_, err := Start(t.Context(), []config.Service{server, c.service}, t.TempDir(), env)
		if f := finding.Of(err); len(f) != 1 || f[0].Code != c.code || !strings.Contains(f[0].Message+f[0].Detail, c.message) {
			t.Errorf("%+v: got %#v", c.service, f)
		}
		assertStopped(t, listener.Addr())
	}
}

func TestNonHTTPListenerCountsAsPortTaken(t *testing.T) {
	_, env := listenOnFreePort(t)
	if _, err := Start(t.Context(), []config.Service{server}, t.TempDir(), env); err == nil || finding.Of(err)[0].Code != "service-port-taken" {
		t.Errorf("got %v", err)
	}
}

func TestReadyCommandThatFindsNoOtherInstance(t *testing.T) {
	const stopsAfterOneProbe = "test -f started || mkdir probed"
	for _, ready := range []string{"true", "sleep 0", stopsAfterOneProbe} {
		stop, err := Start(t.Context(), []config.Service{{Run: "touch started; sleep 600", Ready: ready}}, t.TempDir(), nil)
		if err != nil {
			t.Errorf("ready: %s: %v", ready, err)
		}
		stop()
	}
}

func TestCancellationEndsReadinessWait(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(50*time.Millisecond, cancel)
	if _, err := Start(ctx, []config.Service{{Run: "sleep 600", Ready: "false"}}, t.TempDir(), nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
