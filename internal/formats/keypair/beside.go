package keypair

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/hostfs"
)

const (
	maxPaths = 32
	maxFile  = 512 << 10
)

// TextsBeside reads a key's file, and those that may hold its certificate.
func TextsBeside(fs *hostfs.FS, keyPath string) [][]byte {
	own, _ := fs.ReadFile(keyPath, maxFile) // without it, its siblings may still tell
	texts := [][]byte{own}
	for _, name := range certificatePaths(own, keyPath) {
		if text, err := fs.ReadFile(name, maxFile); err == nil {
			texts = append(texts, text)
		}
	}
	return texts
}

// certificatePaths returns files that may hold the certificate for a key found
// in text, the file at keyPath. They need not exist, and the audited user chooses them.
func certificatePaths(text []byte, keyPath string) []string {
	const field = "client-certificate"
	var names []string
	if bytes.Contains(text, []byte(field)) {
		_ = formats.Parse(configFormat(text), text, func(e formats.Entry) { // what comes before a fault will do
			if e.Name == field && e.Value != "" {
				names = append(names, e.Value)
			}
		})
	}
	var paths []string
	for _, name := range append(names, siblingNames(path.Base(keyPath))...) {
		if !path.IsAbs(name) {
			name = path.Join(path.Dir(keyPath), name)
		}
		if name = path.Clean(name); name != path.Clean(keyPath) && len(paths) < maxPaths && !slices.Contains(paths, name) {
			paths = append(paths, name)
		}
	}
	return paths
}

// keyFileName takes apart "admin.key", "admin-key.pem", "admin.key.pem" and "key.pem".
var keyFileName = regexp.MustCompile(`^(.*?)(?:([._-]?)(?:priv)?key(?:\.pem|\.key)?|\.pem)$`)

func siblingNames(keyFile string) []string {
	parts := keyFileName.FindStringSubmatch(keyFile)
	if parts == nil {
		return nil
	}
	stem, joint := parts[1], parts[2]
	if stem == "" {
		return []string{"cert.pem", "cert.crt"}
	}
	names := []string{stem + ".crt", stem + ".pem", stem + ".cert"}
	if joint != "" && strings.HasSuffix(keyFile, ".pem") {
		names = append(names, stem+joint+"cert.pem", stem+joint+"crt.pem")
	}
	return names
}
