// Package certtest makes keys, certificates and kubeconfigs for tests.
package certtest

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net"
	"time"
)

// A Pair is a key with its certificate, which suits a client, a loopback server and an issuer.
type Pair struct {
	Key         crypto.Signer
	Certificate *x509.Certificate
}

// Options describe a Pair. By default it has a new P-256 key, signs itself and lasts a day.
type Options struct {
	Name    string
	Groups  []string
	Expires time.Time
	Key     crypto.Signer
	Issuer  *Pair
	// Host is a server's name, besides 127.0.0.1.
	Host string
}

// New makes a Pair.
func New(o Options) *Pair {
	if o.Key == nil {
		o.Key = must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	}
	if o.Expires.IsZero() {
		o.Expires = time.Now().Add(24 * time.Hour)
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: o.Name, Organization: o.Groups},
		NotBefore: time.Now().AddDate(-1, 0, 0), NotAfter: o.Expires,
		IsCA: true, BasicConstraintsValid: true, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
	}
	if o.Host != "" {
		template.DNSNames = []string{o.Host}
	}
	if o.Issuer == nil {
		o.Issuer = &Pair{o.Key, template}
	}
	signed := must(x509.CreateCertificate(rand.Reader, template, o.Issuer.Certificate, o.Key.Public(), o.Issuer.Key))
	return &Pair{o.Key, must(x509.ParseCertificate(signed))}
}

// KeyPEM returns the key as a file of its own.
func (p *Pair) KeyPEM() string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(p.Key))}))
}

// CertificatePEM returns the certificate as a file of its own.
func (p *Pair) CertificatePEM() string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.Certificate.Raw}))
}

// Kubeconfig returns one with a user for each pair.
func Kubeconfig(pairs ...*Pair) string {
	text, encode := "apiVersion: v1\nkind: Config\nusers:\n", base64.StdEncoding.EncodeToString
	for i, p := range pairs {
		text += fmt.Sprintf("- name: user-%d\n  user:\n    client-certificate-data: %s\n    client-key-data: %s\n",
			i, encode([]byte(p.CertificatePEM())), encode([]byte(p.KeyPEM())))
	}
	return text
}

func must[T any](made T, err error) T {
	if err != nil {
		panic(err)
	}
	return made
}
