//go:build thirdparty

package issuer_test

import (
	"bufio"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/issuer"
	"github.com/keysweep/keysweep/internal/outbound"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

type realVault struct{ url, root string }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startVault(t *testing.T) realVault {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	address, root := listener.Addr().String(), mint.Opaque(24)
	must(t, listener.Close())

	server := exec.CommandContext(t.Context(), "vault", "server", "-dev", "-dev-listen-address="+address)
	server.Dir = t.TempDir()
	server.Env = []string{"HOME=" + server.Dir, "VAULT_DEV_ROOT_TOKEN_ID=" + root} // it overwrites ~/.vault-token
	output, err := server.StdoutPipe()
	must(t, err)
	server.Stderr = server.Stdout
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // the test's context has killed it

	var last string
	for lines := bufio.NewScanner(output); lines.Scan(); last = lines.Text() {
		if strings.HasPrefix(lines.Text(), "Root Token:") {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return realVault{"http://" + address, root}
		}
	}
	t.Fatalf("vault did not start: %s", last)
	return realVault{}
}

// post returns the token in the answer, if there is one.
func (v realVault) post(t *testing.T, token, path, body string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, v.url+"/v1/"+path, strings.NewReader(body))
	must(t, err)
	request.Header.Set("X-Vault-Token", token)
	response, err := outbound.NewClient(outbound.NewTransport(nil)).Do(request)
	must(t, err)
	defer response.Body.Close()
	var answer struct {
		Auth struct {
			Token string `json:"client_token"`
		}
		Errors []string
	}
	_ = json.NewDecoder(response.Body).Decode(&answer) // a 204 has no body
	if response.StatusCode/100 != 2 {
		t.Fatalf("%s: got %d %q", path, response.StatusCode, answer.Errors)
	}
	return answer.Auth.Token
}

// create has parent make a token with these settings.
func (v realVault) create(t *testing.T, parent, settings string) *world {
	t.Helper()
	w := &world{t: t, name: "vault", value: v.post(t, parent, "auth/token/create", settings)}
	w.key = issuer.Credential{Kind: "secret", Value: secret.New(w.value)}
	w.aim(issuer.Site{URL: v.url})
	return w
}

func TestARealVault(t *testing.T) {
	v := startVault(t)
	v.post(t, v.root, "sys/policies/acl/writer", `{"policy":"path \"secret/*\" {capabilities=[\"create\",\"update\"]}"}`)
	v.post(t, v.root, "sys/policies/acl/leaver", `{"policy":"path \"auth/token/revoke-self\" {capabilities=[\"update\"]}"}`)

	t.Run("live, revoked, revoked again", func(t *testing.T) {
		w := v.create(t, v.root, `{"policies":["writer"],"display_name":"deploy-bot"}`)
		w.check(issuer.Live, "accepts")
		if w.lastAnswer.Owner != "token-deploy-bot" {
			t.Errorf("got owner %q", w.lastAnswer.Owner)
		}
		w.revoke(issuer.Dead, "")
		w.check(issuer.Dead, "invalid")
		w.revoke(issuer.Dead, "")
	})
	t.Run("never issued", func(t *testing.T) {
		w := v.create(t, v.root, `{}`)
		w.key.Value = secret.New("hvs." + mint.Opaque(24))
		w.check(issuer.Dead, "invalid")
	})
	t.Run("without the default policy", func(t *testing.T) {
		w := v.create(t, v.root, `{"policies":["writer"],"no_default_policy":true}`)
		w.check(issuer.Unknown, "default policy")
		w.revoke(issuer.Unknown, "does not let this token revoke itself")
		v.post(t, w.value, "secret/data/still-live", `{"data":{"a":"b"}}`)
	})
	t.Run("allowed only to revoke itself", func(t *testing.T) {
		w := v.create(t, v.root, `{"policies":["leaver"],"no_default_policy":true}`)
		w.check(issuer.Unknown, "default policy")
		w.revoke(issuer.Dead, "")
	})
	t.Run("bound to other addresses", func(t *testing.T) {
		v.post(t, v.root, "auth/token/roles/far", `{"token_bound_cidrs":["192.0.2.0/24"],"allowed_policies":["writer"]}`)
		w := v.create(t, v.root, `{}`)
		w.key.Value = secret.New(v.post(t, v.root, "auth/token/create/far", `{"ttl":"1h"}`))
		w.revoke(issuer.Unknown, "nothing was revoked")
	})
	t.Run("children, orphans and batch tokens", func(t *testing.T) {
		parent := v.create(t, v.root, `{}`)
		child, orphan := v.create(t, parent.value, `{}`), v.create(t, parent.value, `{"no_parent":true}`)
		batch := v.create(t, parent.value, `{"type":"batch","policies":["writer"]}`)
		child.check(issuer.Live, "")
		batch.revoke(issuer.Live, "batch token")
		parent.revoke(issuer.Dead, "")
		child.check(issuer.Dead, "")
		batch.check(issuer.Dead, "")
		orphan.check(issuer.Live, "")
	})
	t.Run("limited uses", func(t *testing.T) {
		w := v.create(t, v.root, `{"policies":["writer"],"num_uses":2}`)
		w.check(issuer.Live, "used one")
		w.check(issuer.Live, "used one")
		w.check(issuer.Dead, "")
		for _, uses := range []string{"1", "2", "3"} {
			v.create(t, v.root, `{"policies":["writer"],"num_uses":`+uses+`}`).revoke(issuer.Dead, "")
		}
	})
	t.Run("sealed", func(t *testing.T) {
		w := v.create(t, v.root, `{}`)
		v.post(t, v.root, "sys/seal", "")
		w.check(issuer.Unknown, "sealed")
		w.revoke(issuer.Unknown, "nothing was revoked")
	})
}
