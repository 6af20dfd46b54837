package gateway

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"

	"golang.org/x/text/encoding/unicode"

	"github.com/keysweep/keysweep/internal/host/hostfs"
)

// readPEM cannot be made to wait on a pipe, since a client's key is in the agent's hands.
func readPEM(name string) ([]byte, error) {
	const largest = 4 << 20
	root, err := hostfs.New("/")
	if err != nil {
		return nil, err
	}
	defer root.Close() //nolint:errcheck // it is only read
	data, err := root.ReadFile(name, largest)
	if err != nil {
		return nil, fmt.Errorf("%q: %w", name, err)
	}
	return unicode.UTF8BOM.NewDecoder().Bytes(data)
}

func loadCAs(name string) (*x509.CertPool, error) {
	if err := hostfs.CheckTrusted(name); err != nil {
		return nil, err
	}
	pool := x509.NewCertPool()
	data, err := readPEM(name)
	if err == nil && !pool.AppendCertsFromPEM(data) {
		err = fmt.Errorf("%q holds no PEM certificate", name)
	}
	return pool, err
}

func loadCertificate(certificateFile, keyFile string) (*tls.Certificate, error) {
	certificate, err := readPEM(certificateFile)
	if err != nil {
		return nil, err
	}
	key, err := readPEM(keyFile)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(certificate, key)
	if err != nil { // its error can quote the files
		return nil, errors.New("its files must hold a PEM certificate and the unencrypted key that goes with it")
	}
	return &pair, nil
}
