package issuer_test

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/issuer"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
)

func TestNothingIsSentWithoutAFitSite(t *testing.T) {
	w, host := newWorld(t, "vault", ""), fixture.New(t)
	host.Write("/empty.pem", "")
	for site, why := range map[issuer.Site]string{
		{}: "set issuers.vault.url",
		{URL: strings.Replace(w.url, "http", "ftp", 1)}:        "https://",
		{URL: strings.Replace(w.url, "//", "//user:word@", 1)}: "a user name or password",
		{URL: w.url, CAFile: host.Path("/absent.pem")}:         "issuers.vault.ca_file",
		{URL: w.url, CAFile: host.Path("/empty.pem")}:          "no PEM certificate",
	} {
		w.aim(site)
		w.check(issuer.Unknown, why)
		w.revoke(issuer.Unknown, why)
		if terms := w.client.TermsOf(issuer.TypeOf(w.key)); site.CAFile == "" && (terms.Possible || !strings.Contains(terms.ByHand, why)) {
			t.Errorf("got %+v", terms)
		}
	}
	w.expectRequests(0)
}

func TestASitesAuthorityAndNamespaceAreUsed(t *testing.T) {
	w, host := newWorld(t, "vault", ""), fixture.New(t)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(out http.ResponseWriter, in *http.Request) {
		if got := in.Header.Get("X-Vault-Namespace"); got != "team/a" {
			t.Errorf("got namespace %q", got)
		}
		w.ServeHTTP(out, in)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	host.Write("/ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))

	w.aim(issuer.Site{URL: server.URL})
	w.check(issuer.Unknown, "not trusted")
	w.expectRequests(0)
	w.aim(issuer.Site{URL: server.URL, CAFile: host.Path("/ca.pem"), Namespace: "team/a"})
	w.revoke(issuer.Dead, "")
}
