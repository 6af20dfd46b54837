package approval

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/keysweep/keysweep/internal/state"
)

// The namespaces keep a request from passing for an approval, and a signed commit for either.
const (
	Request = "keysweep-request"
	Approve = "keysweep-approval"
)

const maxSignatureSize = 64 << 10

// A Signature is an SSH signature in its armour. One that cannot be read holds for nothing.
type Signature string

func (s Signature) parsed() *sshsig.Signature {
	if parsed, err := sshsig.Unarmor([]byte(s)); err == nil {
		return parsed
	}
	return &sshsig.Signature{}
}

func (s Signature) namespace() string { return s.parsed().Namespace }

// Signer returns the fingerprint of the key that the signature names, which proves nothing.
func (s Signature) Signer() string {
	if key := s.parsed().PublicKey; key != nil {
		return ssh.FingerprintSHA256(key)
	}
	return ""
}

func (s Signature) holds(plan []byte, trusted ssh.PublicKey, namespace string) bool {
	parsed := s.parsed()
	// ssh-keygen does not accept RSA with SHA-1 either.
	return parsed.Signature != nil && parsed.Signature.Format != ssh.KeyAlgoRSA &&
		sshsig.Verify(bytes.NewReader(plan), parsed, trusted, parsed.HashAlgorithm, namespace) == nil
}

// Requesters returns the keys whose requests hold for a plan, and whether there is any request
// at all. It shows that the bytes are as they were signed, and not who may sign.
func Requesters(plan []byte, signatures []Signature) (keys []string, requested bool) {
	for _, s := range signatures {
		if s.namespace() != Request {
			continue
		}
		if requested = true; s.holds(plan, s.parsed().PublicKey, Request) {
			keys = append(keys, s.Signer())
		}
	}
	return keys, requested
}

// Sign signs the bytes of a plan.
func Sign(plan []byte, signer ssh.Signer, namespace string) (Signature, error) {
	signed, err := sshsig.Sign(bytes.NewReader(plan), signer, sshsig.HashSHA512, namespace)
	if err != nil {
		return "", fmt.Errorf("signing with the key failed: %w", err)
	}
	return Signature(sshsig.Armor(signed)), nil
}

// Save writes the signature beside a plan's file. Each approver's has a name of its own.
func (s Signature) Save(planFile string) (name string, err error) {
	if name = planFile + ".request.sig"; s.namespace() == Approve {
		name = fmt.Sprintf("%s.approval-%.4x.sig", planFile, sha256.Sum256([]byte(s.Signer())))
	}
	return name, state.Replace(name, []byte(s), 0o644)
}

// Beside returns the signatures among the files whose names are the plan's, a dot, and more,
// and the names of those ".sig" files that hold none.
func Beside(planFile string) (signatures []Signature, unreadable []string, err error) {
	files, err := os.ReadDir(filepath.Dir(planFile))
	if err != nil {
		return nil, nil, err
	}
	for _, file := range files {
		if !strings.HasPrefix(file.Name(), filepath.Base(planFile)+".") || file.IsDir() {
			continue
		}
		name := filepath.Join(filepath.Dir(planFile), file.Name())
		text, err := readStart(name)
		if err != nil {
			return nil, nil, err
		}
		// Armoured anew, so that nothing else in the file reaches the journal.
		if parsed := Signature(text).parsed(); parsed.Namespace == Request || parsed.Namespace == Approve {
			signatures = append(signatures, Signature(sshsig.Armor(parsed)))
		} else if strings.HasSuffix(name, ".sig") {
			unreadable = append(unreadable, name)
		}
	}
	return signatures, unreadable, nil
}

// WordUnreadable says what is wrong with a file that Beside has named.
func WordUnreadable(name string) string {
	return fmt.Sprintf("%q is not a valid plan signature; copy the .sig file again instead of pasting its text", Mask(name))
}

func readStart(name string) ([]byte, error) {
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxSignatureSize))
}
