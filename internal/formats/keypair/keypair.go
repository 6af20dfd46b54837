// Package keypair finds the certificates that belong to a private key. It goes
// by the public key alone, and verifies no signature.
package keypair

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/secret"
)

const (
	// largestKey admits RSA with 16,384 bits. Checking a far larger one takes minutes.
	largestKey   = 10 << 10
	longestChain = 5
)

// IsPEM reports whether value is a PEM block, usable or not.
func IsPEM(value secret.Value) bool { return strings.Contains(value.Reveal(), "-----BEGIN") }

// Key reads a private key in the form that a sweep gives it.
func Key(value secret.Value) (crypto.Signer, error) {
	if block, _ := pem.Decode([]byte(value.Reveal())); block != nil && len(block.Bytes) <= largestKey {
		var key any
		var err error
		switch block.Type {
		case "RSA PRIVATE KEY":
			key, err = x509.ParsePKCS1PrivateKey(block.Bytes)
		case "EC PRIVATE KEY":
			key, err = x509.ParseECPrivateKey(block.Bytes)
		default:
			key, err = x509.ParsePKCS8PrivateKey(block.Bytes)
		}
		if signer, ok := key.(crypto.Signer); ok && err == nil {
			return signer, nil
		}
	}
	return nil, errors.New("the private key is encrypted, damaged, or not of a kind that TLS uses")
}

// A Chain is a key's certificate, then those of its issuers that stood with it.
type Chain []*x509.Certificate

// Chains returns one chain for each different certificate of key in texts. They
// may be PEM files, or configs that hold PEM as it is or in base64.
func Chains(key crypto.Signer, texts ...[]byte) (chains []Chain) {
	public, ok := key.Public().(interface{ Equal(crypto.PublicKey) bool })
	if !ok {
		return nil
	}
	seen := map[string]bool{}
	search := func(text []byte) {
		bundle := certificatesIn(text)
		for i, certificate := range bundle {
			if public.Equal(certificate.PublicKey) && !seen[string(certificate.Raw)] {
				seen[string(certificate.Raw)] = true
				chains = append(chains, chainFrom(bundle[i:]))
			}
		}
	}
	for _, text := range texts {
		search(text)
		for _, run := range base64Run.FindAll(text, -1) {
			search(decoded(string(run)))
		}
		// Only a parser joins base64 that is folded or escaped. What it reads before an error will do.
		_ = formats.Parse(configFormat(text), text, func(e formats.Entry) { search(decoded(e.Value)) })
	}
	return chains
}

// configFormat tells which of its two syntaxes a kubeconfig is in.
func configFormat(text []byte) formats.Format {
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return formats.JSON
	}
	return formats.YAML
}

func chainFrom(bundle []*x509.Certificate) Chain {
	length := 1
	for length < min(len(bundle), longestChain) && bytes.Equal(bundle[length-1].RawIssuer, bundle[length].RawSubject) {
		length++
	}
	return slices.Clone(bundle[:length])
}

var (
	// encoding/pem would miss a block that is indented, or within a JSON string.
	certificateBlock = regexp.MustCompile(`-----BEGIN CERTIFICATE-----([^-]+)-----END CERTIFICATE-----`)
	base64Run        = regexp.MustCompile(`[A-Za-z0-9+/]{64,}=*`)
	withoutLayout    = strings.NewReplacer(`\n`, "", `\r`, "", `\/`, "/", " ", "", "\t", "")
)

func certificatesIn(text []byte) (found []*x509.Certificate) {
	for _, block := range certificateBlock.FindAllSubmatch(text, -1) {
		if certificate, err := x509.ParseCertificate(decoded(string(block[1]))); err == nil {
			found = append(found, certificate)
		}
	}
	return found
}

func decoded(text string) []byte {
	data, _ := base64.StdEncoding.DecodeString(withoutLayout.Replace(text)) // what comes before an error will do
	return data
}
