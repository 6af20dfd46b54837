//go:build thirdparty

package kubetest

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/keysweep/keysweep/internal/outbound"
	"github.com/keysweep/keysweep/internal/testkit/certtest"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

// An APIServer is a real kube-apiserver on loopback.
type APIServer struct {
	URL, CAFile string
	// Tokens are by user. That of "admin" may do anything.
	Tokens map[string]string
	http   *http.Client
}

// StartEtcd runs etcd until the test ends, and returns its URL.
func StartEtcd(t *testing.T) string {
	clients, peers := "http://127.0.0.1:"+freePort(t), "http://127.0.0.1:"+freePort(t)
	launch(t, "etcd", "--listen-client-urls="+clients, "--advertise-client-urls="+clients,
		"--listen-peer-urls="+peers, "--initial-advertise-peer-urls="+peers, "--initial-cluster=default="+peers)
	return clients
}

// StartAPIServer runs kube-apiserver until the test ends, and returns once it is ready.
func StartAPIServer(t *testing.T, etcd string, authority *certtest.Pair, users []string, flags ...string) *APIServer {
	s := &APIServer{Tokens: map[string]string{"admin": mint.Opaque(40)}}
	table := s.Tokens["admin"] + ",admin,admin,system:masters\n"
	for _, user := range users {
		s.Tokens[user] = mint.Opaque(40)
		table += fmt.Sprintf("%s,%s,%s\n", s.Tokens[user], user, user)
	}
	port, key := freePort(t), write(t, authority.KeyPEM())
	s.URL, s.CAFile = "https://127.0.0.1:"+port, write(t, authority.CertificatePEM())
	launch(t, "kube-apiserver", slices.Concat([]string{
		"--etcd-servers=" + etcd, "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port=" + port,
		"--tls-cert-file=" + s.CAFile, "--tls-private-key-file=" + key, "--token-auth-file=" + write(t, table),
		"--service-account-key-file=" + s.CAFile, "--service-account-signing-key-file=" + key, "--service-account-issuer=" + s.URL,
		"--service-cluster-ip-range=10.0.0.0/24", "--endpoint-reconciler-type=none",
	}, flags)...)
	roots := x509.NewCertPool()
	roots.AddCert(authority.Certificate)
	s.http = outbound.NewClient(outbound.NewTransport(&tls.Config{RootCAs: roots}))
	s.http.Timeout = 10 * time.Second
	if !Within(2*time.Minute, func() bool { _, err := s.Send(http.MethodGet, "/readyz", nil); return err == nil }) {
		t.Fatal("kube-apiserver did not get ready")
	}
	return s
}

// Send makes a request as "admin". A status other than 2xx is an error, with the server's answer.
func (s *APIServer) Send(method, path string, body map[string]any) ([]byte, error) {
	data, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequest(method, s.URL+path, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + s.Tokens["admin"]}, "Content-Type": {"application/json"}}
	response, err := s.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	data, err = io.ReadAll(response.Body)
	if response.StatusCode/100 != 2 {
		return nil, fmt.Errorf("%s: %s", path, data)
	}
	return data, err
}

// Within reports whether done comes true in time.
func Within(limit time.Duration, done func() bool) bool {
	for deadline := time.Now().Add(limit); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if done() {
			return true
		}
	}
	return false
}

func launch(t *testing.T, program string, args ...string) {
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir = t.TempDir()
	// etcd 3.4 wants to be told that Arm will do.
	command.Env = []string{"HOME=" + command.Dir, "ETCD_UNSUPPORTED_ARCH=arm64"}
	var output bytes.Buffer
	command.Stdout, command.Stderr = &output, &output
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = command.Wait() // the test's context has killed it
		if said := output.Bytes(); t.Failed() {
			t.Logf("%s: ...%s", program, said[max(len(said)-1000, 0):])
		}
	})
}

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}

func write(t *testing.T, text string) string {
	name := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}
