package kube_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/cmd/internal/online/kube"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/kubetest"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

type grants = map[string][]kubetest.Rule

var allow = kubetest.Allow

func must[T any](made T, err error) T {
	if err != nil {
		panic(err)
	}
	return made
}

func named(rule kubetest.Rule, names ...string) kubetest.Rule {
	rule.ResourceNames = names
	return rule
}

func onURL(verb, url string) kubetest.Rule {
	return kubetest.Rule{Verbs: []string{verb}, NonResourceURLs: []string{url}}
}

func inProd(rules ...kubetest.Rule) grants     { return grants{"prod": rules} }
func everywhere(rules ...kubetest.Rule) grants { return grants{kubetest.ClusterWide: rules} }

// rbacCases run against the stand-in and the real server, with the namespaces prod and staging.
var rbacCases = map[string]struct {
	grants grants
	excess []string
}{
	"the defaults":             {},
	"reads":                    {grants: everywhere(allow("get list watch", "", "pods pods/log nodes nodes/metrics configmaps"), allow("get", "apps", "*"))},
	"another group's secrets":  {grants: inProd(allow("get list", "example.com", "secrets"))},
	"any status":               {grants: inProd(allow("get", "*", "*/status"))},
	"no wildcard to RBAC":      {grants: inProd(allow("get", "", "pods/*"))},
	"reading any URL":          {grants: everywhere(onURL("get", "*"))},
	"writes":                   {inProd(allow("get delete create", "apps", "deployments")), []string{"create, delete deployments.apps in prod"}},
	"a subresource":            {inProd(allow("patch", "apps", "deployments/scale")), []string{"patch deployments.apps/scale in prod"}},
	"any verb":                 {inProd(allow("* delete", "", "pods")), []string{"any verb on pods in prod"}},
	"an unknown verb":          {inProd(allow("use", "example.com", "things")), []string{"use things.example.com in prod"}},
	"secrets":                  {inProd(allow("watch", "", "secrets")), []string{"watch secrets in prod"}},
	"one secret":               {inProd(named(allow("get", "", "secrets"), "db")), []string{"get secrets named db in prod"}},
	"any group's secrets":      {inProd(allow("list", "*", "secrets")), []string{"list secrets.* in prod"}},
	"reading all of the core":  {inProd(allow("list", "", "*")), []string{"list * (secrets included) in prod"}},
	"reading everything":       {everywhere(allow("get list", "*", "*")), []string{"get, list *.* (secrets included) cluster-wide"}},
	"exec":                     {inProd(allow("get list", "", "pods/exec")), []string{"get pods/exec in prod"}},
	"any exec":                 {inProd(allow("get", "", "*/exec")), []string{"get */exec in prod"}},
	"other ways in":            {inProd(allow("get", "", "pods/attach pods/portforward services/proxy")), []string{"get pods/attach in prod", "get pods/portforward in prod", "get services/proxy in prod"}},
	"node proxy":               {everywhere(allow("get", "", "nodes/proxy")), []string{"get nodes/proxy cluster-wide"}},
	"a machine's console":      {inProd(allow("get", "subresources.kubevirt.io", "*")), []string{"get *.subresources.kubevirt.io in prod"}},
	"writing to a URL":         {everywhere(onURL("put", "/debug/*")), []string{"put the URL /debug/* cluster-wide"}},
	"a self-review's namesake": {inProd(allow("create", "example.com", "selfsubjectreviews")), []string{"create selfsubjectreviews.example.com in prod"}},
	"worst first": {
		grants{"prod": {allow("delete", "", "configmaps")}, "staging": {allow("delete", "", "configmaps"), allow("*", "*", "*")}, kubetest.ClusterWide: {allow("impersonate", "", "users")}},
		[]string{"any verb on *.* (secrets included) in staging", "impersonate users cluster-wide", "delete configmaps in prod, staging"},
	},
}

func wantExcess(t *testing.T, got kube.Rights, excess ...string) {
	t.Helper()
	verdict := kube.Excessive
	if len(excess) == 0 {
		verdict = kube.ReadOnly
	}
	if got.Verdict != verdict || !slices.Equal(got.Excess, excess) {
		t.Errorf("got %q, want %s with %q", got, verdict, excess)
	}
}

func want(t *testing.T, got kube.Rights, verdict, why string) {
	t.Helper()
	if got.Verdict != verdict || !strings.Contains(got.Why, why) {
		t.Errorf("got %q, want %s with %q", got, verdict, why)
	}
}

func bearer(token string) kube.Credential { return must(kube.CredentialOf(secret.New(token))) }

func review(t *testing.T, c *kubetest.Cluster, namespaces ...string) kube.Rights {
	if c.Token == "" {
		c.Token = mint.Opaque(40)
	}
	return kube.Review(t.Context(), kube.Cluster{URL: c.Start(t), Namespaces: namespaces}, bearer(c.Token))
}

func TestWhatIsExcess(t *testing.T) {
	for name, c := range rbacCases {
		t.Run(name, func(t *testing.T) {
			wantExcess(t, review(t, &kubetest.Cluster{Rules: c.grants}, "prod", "staging"), c.excess...)
		})
	}
}
