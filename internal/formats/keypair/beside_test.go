package keypair

import (
	"strings"
	"testing"
)

func TestCertificatePaths(t *testing.T) {
	for _, c := range []struct{ path, text, want string }{
		{"/k/config", "users:\n- user: {client-certificate: ../a.crt, tokenFile: /t}\n- user: {client-certificate: /b.crt}\n", "/a.crt /b.crt"},
		{"/k/config", `{"users":[{"user":{"client-certificate":"a.crt"}}]}`, "/k/a.crt"},
		{"/k/client.key", "", "/k/client.crt /k/client.pem /k/client.cert"},
		{"/k/client.pem", "", "/k/client.crt /k/client.cert"},
		{"/k/admin-key.pem", "", "/k/admin.crt /k/admin.pem /k/admin.cert /k/admin-cert.pem /k/admin-crt.pem"},
		{"/k/key.pem", "", "/k/cert.pem /k/cert.crt"},
		{"/k/.env", "", ""},
	} {
		if got := strings.Join(certificatePaths([]byte(c.text), c.path), " "); got != c.want {
			t.Errorf("%s: got %q", c.path, got)
		}
	}
}
