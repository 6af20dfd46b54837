package approval

import (
	"bytes"
	"errors"
	"fmt"
	"net"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// NewSigner takes the content of a private key's file, or of a public key's. It
// turns to the ssh-agent at socket for a public key and for a locked one, and
// asks for a passphrase only if that fails. No error quotes the file.
func NewSigner(file []byte, socket string, passphrase func() ([]byte, error)) (ssh.Signer, error) {
	signer, err := openKey(file, socket, passphrase)
	if err != nil {
		return nil, err
	}
	if err := checkStrength(signer.PublicKey()); err != nil {
		return nil, fmt.Errorf("the key %w", err)
	}
	return signer, nil
}

func openKey(file []byte, socket string, passphrase func() ([]byte, error)) (ssh.Signer, error) {
	if public, _, _, _, err := ssh.ParseAuthorizedKey(file); err == nil {
		return fromAgent(public, socket)
	}
	signer, err := ssh.ParsePrivateKey(file)
	locked, isLocked := errors.AsType[*ssh.PassphraseMissingError](err)
	switch {
	case err == nil:
		return signer, nil
	case !isLocked:
		return nil, errors.New(`it is not an SSH key that keysweep can open; for a security key, add it to ssh-agent and give its ".pub" file`)
	case locked.PublicKey != nil:
		if signer, err := fromAgent(locked.PublicKey, socket); err == nil {
			return signer, nil
		}
	}
	typed, err := passphrase()
	if err != nil {
		return nil, err
	}
	if signer, err = ssh.ParsePrivateKeyWithPassphrase(file, typed); err != nil {
		return nil, errors.New("the passphrase is wrong for this key")
	}
	return signer, nil
}

// fromAgent leaves the connection open for the signer, until the process ends.
func fromAgent(public ssh.PublicKey, socket string) (ssh.Signer, error) {
	if socket == "" {
		return nil, errors.New("it is a public key, and there is no ssh-agent to sign with; under sudo, add --preserve-env=SSH_AUTH_SOCK")
	}
	connection, err := net.Dial("unix", socket)
	if err != nil {
		return nil, fmt.Errorf("ssh-agent: %w", err)
	}
	signers, err := agent.NewClient(connection).Signers()
	for _, signer := range signers {
		if bytes.Equal(signer.PublicKey().Marshal(), public.Marshal()) {
			return signer, nil
		}
	}
	return nil, errors.Join(errors.New("ssh-agent does not have this key; add it with ssh-add"), err, connection.Close())
}
