package approval

import (
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

func serveAgent(t *testing.T, key ed25519.PrivateKey) (socket string) {
	// A test's own folder can have too long a name for a socket.
	dir := must(os.MkdirTemp("", "agent"))
	listener, keys := must(net.Listen("unix", filepath.Join(dir, "s"))), agent.NewKeyring()
	t.Cleanup(func() { _ = errors.Join(listener.Close(), os.RemoveAll(dir)) })
	must(0, keys.Add(agent.AddedKey{PrivateKey: key}))
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			go agent.ServeAgent(keys, connection) //nolint:errcheck // it ends with its client
		}
	}()
	return listener.Addr().String()
}

func TestWhereASignerComesFrom(t *testing.T) {
	public, private, _ := ed25519.GenerateKey(nil)
	_, another, _ := ed25519.GenerateKey(nil)
	key := must(ssh.NewPublicKey(public))
	plain := string(pem.EncodeToMemory(must(ssh.MarshalPrivateKey(private, ""))))
	locked := string(pem.EncodeToMemory(must(ssh.MarshalPrivateKeyWithPassphrase(private, "", []byte("open")))))
	published, has, lacks := string(ssh.MarshalAuthorizedKey(key)), serveAgent(t, private), serveAgent(t, another)
	for i, test := range []struct{ file, socket, typed, problem string }{
		{plain, "", "", ""}, {strings.ReplaceAll(plain, "\n", "\r\n"), "", "", ""},
		{locked, has, "", ""}, {locked, lacks, "open", ""}, {locked, "", "shut", "passphrase is wrong"},
		{published, has, "", ""}, {published, lacks, "", "ssh-add"}, {published, "", "", "SSH_AUTH_SOCK"},
		{plain[:200], "", "", "not an SSH key"},
	} {
		signer, err := NewSigner([]byte(test.file), test.socket, func() ([]byte, error) { return []byte(test.typed), nil })
		if (err == nil) != (test.problem == "") || err != nil && !strings.Contains(err.Error(), test.problem) {
			t.Errorf("case %d: got %v, want %q", i, err, test.problem)
		} else if err == nil && !must(Sign([]byte("plan"), signer, Approve)).holds([]byte("plan"), key, Approve) {
			t.Errorf("case %d: the signature does not hold", i)
		}
	}
}

func TestSignaturesAreFoundBesideAPlanAsPeopleSaveThem(t *testing.T) {
	dir, signer, plan := t.TempDir(), newKey(), []byte("plan")
	name := filepath.Join(dir, "plan[1].json")
	signature := must(Sign(plan, signer, Approve))
	must(signature.Save(name))
	must(must(Sign(plan, newKey(), Approve)).Save(filepath.Join(dir, "another.json")))
	must(0, errors.Join(
		os.WriteFile(name+".mailed.txt", []byte("\ufeff\r\n"+strings.ReplaceAll(string(signature), "\n", "\r\n")+"\r\n"), 0o600),
		os.WriteFile(name+".bak", plan, 0o600), syscall.Mkfifo(name+".pipe", 0o600), os.Mkdir(name+".d", 0o700),
		os.WriteFile(name+".cut.sig", []byte(signature[:100]), 0o600),
	))
	found, unreadable, err := Beside(name)
	if err != nil || !slices.Equal(unreadable, []string{name + ".cut.sig"}) {
		t.Errorf("got %v, and %q as unreadable", err, unreadable)
	}
	if len(found) != 2 || found[0] != signature || found[1] != signature {
		t.Errorf("found %q", found)
	}
}
