package kube_test

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/keysweep/keysweep/cmd/internal/online/kube"
	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/certtest"
	"github.com/keysweep/keysweep/internal/testkit/kubetest"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/rules"
)

func write(t *testing.T, text string) string {
	name := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

func serveTLS(t *testing.T, c *kubetest.Cluster, authority *certtest.Pair, clients tls.ClientAuthType) kube.Cluster {
	server := httptest.NewUnstartedServer(c)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.TLS = &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{authority.Certificate.Raw}, PrivateKey: authority.Key}},
		ClientAuth:   clients, ClientCAs: x509.NewCertPool(),
	}
	server.TLS.ClientCAs.AddCert(authority.Certificate)
	server.StartTLS()
	t.Cleanup(server.Close)
	return kube.Cluster{URL: server.URL, CAFile: write(t, authority.CertificatePEM()), Namespaces: []string{"prod"}}
}

// certified is the first pair's key, with the certificates of all.
func certified(pairs ...*certtest.Pair) kube.Credential {
	var text string
	for _, pair := range pairs {
		text += pair.CertificatePEM()
	}
	return must(kube.CredentialOf(secret.New(pairs[0].KeyPEM()), []byte(text)))
}

func TestTheValuesOfASweptKubeconfig(t *testing.T) {
	authority := certtest.New(certtest.Options{Name: "authority"})
	c := &kubetest.Cluster{Token: mint.Opaque(40)}
	cluster := serveTLS(t, c, authority, tls.VerifyClientCertIfGiven)
	text := []byte(certtest.Kubeconfig(certtest.New(certtest.Options{Name: "ann", Issuer: authority}), certtest.New(certtest.Options{Name: "bob", Issuer: authority})) +
		"- user: {token: " + c.Token + "}\nclusters:\n- cluster: {server: 'http://127.0.0.1:1', proxy-url: 'http://127.0.0.1:1'}\n")
	var identities []string
	extractor := extract.Extractor{Rules: must(rules.New())}
	for _, found := range extractor.Document(places.Identify("/home/agent/.kube/config", ""), text).Values {
		cred := must(kube.CredentialOf(found.Value, text, text))
		if printed := fmt.Sprintf("%v %+v %#v", cred, cred, cred); strings.Contains(printed, c.Token) || strings.Contains(printed, "BEGIN") {
			t.Error("a credential prints its value")
		}
		got := kube.Review(t.Context(), cluster, cred)
		wantExcess(t, got)
		identities = append(identities, got.Identity)
	}
	if !slices.Equal(identities, []string{"ann", "bob", "agent"}) {
		t.Errorf("got %q", identities)
	}
}

func TestClientCertificates(t *testing.T) {
	authority := certtest.New(certtest.Options{Name: "authority"})
	middle := certtest.New(certtest.Options{Name: "middle", Issuer: authority})
	own := certtest.New(certtest.Options{Name: "ann", Issuer: authority})
	expired := certtest.New(certtest.Options{Name: "ann", Issuer: authority, Key: own.Key, Expires: time.Now().Add(-time.Hour)})
	cluster := serveTLS(t, &kubetest.Cluster{}, authority, tls.VerifyClientCertIfGiven)
	check := func(cluster kube.Cluster, verdict, why string, pairs ...*certtest.Pair) {
		t.Helper()
		want(t, kube.Review(t.Context(), cluster, certified(pairs...)), verdict, why)
	}
	check(cluster, kube.ReadOnly, "", certtest.New(certtest.Options{Name: "ann", Issuer: middle}), middle)
	check(cluster, kube.ReadOnly, "", expired, own)
	check(cluster, kube.NotProved, "", expired)
	check(cluster, kube.NotProved, "", own, certtest.New(certtest.Options{Name: "second identity", Key: own.Key}))
	check(kube.Cluster{URL: cluster.URL, CAFile: write(t, own.CertificatePEM())}, kube.NotProved, "not trusted", own)
	check(kube.Cluster{URL: new(kubetest.Cluster).Start(t)}, kube.NotProved, "https://", own)

	check(serveTLS(t, &kubetest.Cluster{}, authority, tls.NoClientCert), kube.NotProved, "anonymous", own)
	check(serveTLS(t, &kubetest.Cluster{Anonymous: true}, authority, tls.NoClientCert), kube.NotProved, "ignores the credential", own)
	proxy := &kubetest.Cluster{Faults: faults{kubetest.WhoAmI: answer(`{"kind":"SelfSubjectReview","status":{"userInfo":{"username":"proxy"}}}`)}}
	check(serveTLS(t, proxy, authority, tls.VerifyClientCertIfGiven), kube.NotProved, "a different user", own)
}

func TestWhatIsNoCredential(t *testing.T) {
	own, crowded := certtest.New(certtest.Options{}), certtest.New(certtest.Options{})
	var text []byte
	for range 5 {
		text = append(text, certtest.New(certtest.Options{Key: crowded.Key}).CertificatePEM()...)
	}
	for value, why := range map[string]string{
		"": "neither", "two words": "neither", "a\r\nb": "neither",
		mint.PEM("ENCRYPTED PRIVATE KEY"): "encrypted", own.KeyPEM(): "no certificate", crowded.KeyPEM(): "more than 4",
	} {
		if _, err := kube.CredentialOf(secret.New(value), text, nil); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("got %v, want %q", err, why)
		}
	}
}
