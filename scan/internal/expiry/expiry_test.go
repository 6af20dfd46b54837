package expiry_test

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/certtest"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/rules"
	"github.com/keysweep/keysweep/scan/internal/expiry"
)

var (
	end       = time.Date(2031, time.March, 4, 5, 6, 7, 0, time.UTC)
	later     = end.AddDate(0, 3, 0)
	unknown   = expiry.Expiry{}
	extractor = sync.OnceValue(func() *extract.Extractor { return &extract.Extractor{Rules: must(rules.New())} })
)

func must[T any](made T, err error) T {
	if err != nil {
		panic(err)
	}
	return made
}

// swept returns the life of each value that a sweep finds in a file, by its first sighting.
func swept(name, text string) map[string]expiry.Expiry {
	file, lives := places.Identify("/home/agent/"+name, ""), map[string]expiry.Expiry{}
	for _, found := range extractor().Document(file, []byte(text)).Values {
		lives[found.Value.Reveal()] = expiry.Of(found.Value, extract.FormatOf(file, []byte(text)), found.Locations[0].Field, []byte(text))
	}
	return lives
}

func jwt(claims string) string {
	part := base64.RawURLEncoding.EncodeToString
	return part([]byte(`{"alg":"RS256"}`)) + "." + part([]byte(claims)) + "." + part(mint.Bytes(64))
}

func TestJWTs(t *testing.T) {
	dated, ends := jwt(fmt.Sprintf(`{"exp":%d}`, end.Unix())), expiry.Expiry{Expires: end, Source: "JWT"}
	never := expiry.Expiry{Never: true, Source: "JWT"}
	for name, c := range map[string]struct {
		value string
		want  expiry.Expiry
	}{
		"plain":            {dated, ends},
		"GitHub's prefix":  {"ghs_" + mint.Chars(7, mint.Digits) + "_" + dated, ends},
		"a dashed prefix":  {"sk-ant-cc-" + dated, ends},
		"a fraction":       {jwt(fmt.Sprintf(`{"exp":%d.5}`, end.Unix())), ends},
		"no exp":           {mint.JWT(), never},
		"another case":     {jwt(fmt.Sprintf(`{"EXP":%d}`, end.Unix())), never},
		"null":             {jwt(`{"exp":null}`), unknown},
		"zero":             {jwt(`{"exp":0}`), unknown},
		"a word":           {jwt(`{"exp":"soon"}`), unknown},
		"milliseconds":     {jwt(fmt.Sprintf(`{"exp":%d}`, end.UnixMilli())), unknown},
		"huge":             {jwt(`{"exp":1e300}`), unknown},
		"no claims":        {jwt(`null`), unknown},
		"encrypted":        {dated + ".a.b", unknown},
		"after a long key": {mint.Opaque(48) + "_" + dated, unknown},
		"opaque":           {mint.GitHub(), unknown},
		"empty":            {"", unknown},
	} {
		if got := expiry.Of(secret.New(c.value), "", "", nil); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestCertificates(t *testing.T) {
	issue := func(key crypto.Signer, expires time.Time) *certtest.Pair {
		return certtest.New(certtest.Options{Key: key, Expires: expires})
	}
	block := func(label string, data []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: label, Bytes: data}))
	}
	own, other := issue(nil, end), issue(nil, later)
	rsaKey := must(rsa.GenerateKey(rand.Reader, 2048))
	key, both := own.KeyPEM(), own.KeyPEM()+own.CertificatePEM()
	ecKey := block("EC PRIVATE KEY", must(x509.MarshalECPrivateKey(own.Key.(*ecdsa.PrivateKey))))
	pkcs1 := block("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(rsaKey))
	edwards := issue(ed25519.NewKeyFromSeed(mint.Bytes(ed25519.SeedSize)), end)
	encoded := base64.StdEncoding.EncodeToString([]byte(own.CertificatePEM()))
	folded := "|"
	for rest := encoded; rest != ""; rest = rest[min(len(rest), 60):] {
		folded += "\n      " + rest[:min(len(rest), 60)]
	}
	ends, locked := expiry.Expiry{Expires: end, Source: "certificate"}, mint.PEM("ENCRYPTED PRIVATE KEY")
	for name, c := range map[string]struct {
		file, text, key string
		want            expiry.Expiry
	}{
		"PEM":           {"a.pem", other.CertificatePEM() + both, key, ends},
		"CRLF":          {"a.pem", strings.ReplaceAll(both, "\n", "\r\n"), key, ends},
		"SEC 1":         {"a.pem", ecKey + own.CertificatePEM(), ecKey, ends},
		"PKCS 1":        {"a.pem", pkcs1 + issue(rsaKey, end).CertificatePEM(), pkcs1, ends},
		"Ed25519":       {"a.pem", edwards.KeyPEM() + edwards.CertificatePEM(), edwards.KeyPEM(), ends},
		"in JSON":       {"a.json", `{"pem":` + strconv.Quote(both) + `}`, key, ends},
		"indented":      {"a.yaml", "pem: |\n  " + strings.ReplaceAll(both, "\n", "\n  "), key, ends},
		"kubeconfig":    {".kube/config", certtest.Kubeconfig(other, own), key, ends},
		"folded":        {".kube/config", strings.Replace(certtest.Kubeconfig(own), encoded, folded, 1), key, ends},
		"base64":        {".env", "TLS=" + base64.StdEncoding.EncodeToString([]byte(both)), key, ends},
		"renewed":       {"a.pem", issue(own.Key, end.AddDate(-1, 0, 0)).CertificatePEM() + both, key, ends},
		"another's":     {"a.pem", key + other.CertificatePEM(), key, unknown},
		"encrypted key": {"a.pem", locked + own.CertificatePEM(), locked, unknown},
		"absurd":        {"a.pem", key + issue(own.Key, end.AddDate(900, 0, 0)).CertificatePEM(), key, unknown},
		"endless": {"a.pem", key + issue(own.Key, time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC)).CertificatePEM(), key,
			expiry.Expiry{Never: true, Source: "certificate"}},
	} {
		if got, found := swept(c.file, c.text)[strings.TrimSpace(c.key)]; !found || got != c.want {
			t.Errorf("%s: found %t, got %v, want %v", name, found, got, c.want)
		}
	}
}
