package cli

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rsa"
	"errors"
	"os"

	"filippo.io/age"
	"filippo.io/age/agessh"
	"golang.org/x/crypto/ssh"
	"golang.org/x/term"
)

// parseIdentities reads an age key file or an SSH private key. It asks for a passphrase only if the key has one.
func parseIdentities(file []byte, passphrase func() ([]byte, error)) ([]age.Identity, error) {
	if identities, err := age.ParseIdentities(bytes.NewReader(file)); err == nil {
		return identities, nil
	}
	key, err := ssh.ParseRawPrivateKey(file)
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		var typed []byte
		if typed, err = passphrase(); err != nil {
			return nil, err
		}
		if key, err = ssh.ParseRawPrivateKeyWithPassphrase(file, typed); err != nil {
			return nil, errors.New("the passphrase is wrong for this key")
		}
	}
	var identity age.Identity
	switch key := key.(type) {
	case *ed25519.PrivateKey:
		identity, err = agessh.NewEd25519Identity(*key)
	case *rsa.PrivateKey:
		identity, err = agessh.NewRSAIdentity(key)
	}
	if identity == nil || err != nil {
		return nil, errors.New("the --identity file must be an age key file, or an Ed25519 or RSA SSH private key")
	}
	return []age.Identity{identity}, nil
}

func (r *remover) identities() ([]age.Identity, error) {
	key, err := readValueFile(r.identityFile, "--identity")
	if err != nil {
		return nil, err
	}
	return parseIdentities([]byte(key.Reveal()+"\n"), askPassphrase)
}

func askPassphrase() ([]byte, error) {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return nil, errors.New("the key needs a passphrase, but there is no terminal to ask for it; run this in a terminal")
	}
	return prompt(os.Stdin, "Passphrase (not shown): ")
}
