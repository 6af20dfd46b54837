package cli

import (
	"fmt"
	"net/http"
	"os"
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/kubetest"
)

func TestAKeptClusterTokenIsHeldToReadOnly(t *testing.T) {
	m := newMachine(t, "")
	reads := []kubetest.Rule{kubetest.Allow("get list", "", "pods")}
	cluster := &kubetest.Cluster{Namespaces: []string{"prod"}, Rules: map[string][]kubetest.Rule{"prod": reads}}
	decoy := m.Serve(func(http.ResponseWriter, *http.Request) { t.Error("the kubeconfig's own server was called") })
	cluster.Token = m.plant("/home/agent/.kube/config", "clusters: [{cluster: {server: \""+decoy+"\"}}]\nusers:\n- name: a\n  user:\n    token: <OPAQUE>\n")
	m.declare(fmt.Sprintf("{name: cluster, action: keep, reason: r, kind: kubernetes-token, in: /home/agent/.kube/config, access: read-only, cluster: {url: %q, namespaces: [prod]}}",
		cluster.Start(t)))
	m.has(m.run(0, "scan"), "rights: unverified")
	m.has(m.run(0, "scan", "--online"), "rights: read-only, as agent")

	cluster.Change(func() { cluster.Rules["prod"] = append(reads, kubetest.Allow("get", "", "secrets")) })
	m.has(m.run(1, "verify", "--online"), "excessive", "! get secrets in prod")
	m.alerted("1 new", "get secrets in prod")

	// An outage neither clears it nor passes for read-only.
	cluster.Change(func() {
		cluster.Faults = map[string]http.HandlerFunc{kubetest.WhoAmI: kubetest.Status(503), kubetest.Rules: kubetest.Status(503), kubetest.Access: kubetest.Status(503)}
	})
	m.has(m.run(3, "verify", "--online"), "not proved")
	m.alerted("1 new, 0 resolved")
}

func TestNewAccessRaisesAnAlert(t *testing.T) {
	m := newMachine(t, "")
	m.silent()
	m.Write("/home/agent/.gitconfig", "[credential]\n\thelper = !gh auth git-credential\n")
	m.has(m.run(1, "verify"), "credential-helper, for bot", "/home/agent/.gitconfig")
	m.alerted("access without a key: credential-helper of bot")
	m.run(1, "verify")
	m.notAlerted()
	m.Must(os.Remove(m.Path("/home/agent/.gitconfig")))
	m.silent()
	m.alerted("clean again")
}
