//go:build thirdparty

package kube_test

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/cmd/internal/online/kube"
	"github.com/keysweep/keysweep/internal/testkit/certtest"
	"github.com/keysweep/keysweep/internal/testkit/kubetest"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

func TestARealAPIServer(t *testing.T) {
	etcd, authority := kubetest.StartEtcd(t), certtest.New(certtest.Options{Name: "authority"})
	users := slices.AppendSeq([]string{"lister", "blind", "dangling"}, maps.Keys(rbacCases))
	s := startServer(t, etcd, authority, users, "--authorization-mode=Node,RBAC", "--client-ca-file="+write(t, authority.CertificatePEM()))
	for _, namespace := range []string{"prod", "staging", "undeclared"} {
		s.create(t, "/api/v1/namespaces", namespace, object{})
	}
	for user, c := range rbacCases {
		s.grant(t, user, c.grants)
	}
	hidden := grants{"undeclared": {allow("delete", "", "pods")}}
	for _, user := range []string{"lister", "blind", "system:serviceaccount:undeclared:bot"} {
		s.grant(t, user, hidden)
	}
	s.grant(t, "lister", everywhere(allow("list", "", "namespaces")))
	s.bind(t, "dangling", "missing-role", "prod")
	s.settle(t)
	as := func(cred kube.Credential) kube.Rights { return kube.Review(t.Context(), s.Cluster, cred) }

	for user, c := range rbacCases {
		t.Run(user, func(t *testing.T) { wantExcess(t, as(bearer(s.Tokens[user])), c.excess...) })
	}
	t.Run("wildcards mean what we take them for", func(t *testing.T) {
		exec := object{"verb": "get", "resource": "pods", "subresource": "exec"}
		if !s.allows(t, "any exec", exec) || s.allows(t, "no wildcard to RBAC", exec) || s.allows(t, "another group's secrets", object{"verb": "get", "resource": "secrets"}) {
			t.Error("RBAC has changed")
		}
	})
	t.Run("a namespace that the inventory lacks", func(t *testing.T) {
		wantExcess(t, as(bearer(s.Tokens["lister"])), "delete pods in undeclared")
		want(t, as(bearer(s.Tokens["blind"])), kube.ReadOnly, "other namespaces were not checked")
		want(t, kube.Review(t.Context(), kube.Cluster{URL: s.URL, CAFile: s.CAFile}, bearer(s.Tokens["blind"])), kube.NotProved, "names no namespaces")
	})
	t.Run("a service account", func(t *testing.T) {
		const accounts = "/api/v1/namespaces/undeclared/serviceaccounts"
		s.create(t, accounts, "bot", object{})
		var request struct{ Status struct{ Token string } }
		if err := json.Unmarshal(s.create(t, accounts+"/bot/token", "bot", object{"spec": object{}}), &request); err != nil {
			t.Fatal(err)
		}
		got := as(bearer(request.Status.Token))
		if wantExcess(t, got, "delete pods in undeclared"); got.Identity != "system:serviceaccount:undeclared:bot" {
			t.Errorf("got %q", got.Identity)
		}
	})
	t.Run("tokens", func(t *testing.T) {
		want(t, as(bearer(s.Tokens["dangling"])), kube.NotProved, "missing-role")
		want(t, as(bearer(mint.Opaque(40))), kube.NotProved, "HTTP 401")
		if got := as(bearer(s.Tokens["admin"])); got.Verdict != kube.Excessive || got.Excess[0] != anything {
			t.Errorf("got %q", got)
		}
	})
	reader := certtest.New(certtest.Options{Name: "reads", Issuer: authority})
	t.Run("client certificates", func(t *testing.T) {
		wantExcess(t, as(certified(reader)))
		wantExcess(t, as(certified(reader, certtest.New(certtest.Options{Name: "exec", Issuer: authority, Key: reader.Key}))), "get pods/exec in prod")
		want(t, as(certified(certtest.New(certtest.Options{Name: "reads"}))), kube.NotProved, "HTTP 401")
		node := certtest.New(certtest.Options{Name: "system:node:a", Groups: []string{"system:nodes"}, Issuer: authority})
		want(t, as(certified(node)), kube.Excessive, "incomplete")
	})

	// This server has the same grants, but a webhook, and no use for client certificates.
	t.Run("another server", func(t *testing.T) {
		hook := serveTLS(t, &kubetest.Cluster{Faults: faults{"hook": webhook}}, authority, tls.NoClientCert)
		config := fmt.Sprintf("clusters: [{name: a, cluster: {server: '%s/hook', certificate-authority: '%s'}}]\n"+
			"contexts: [{name: a, context: {cluster: a}}]\ncurrent-context: a\n", hook.URL, hook.CAFile)
		other := startServer(t, etcd, authority, []string{"reads", "hooked"},
			"--authorization-mode=RBAC,Webhook", "--authorization-webhook-version=v1", "--authorization-webhook-config-file="+write(t, config))
		as := func(cred kube.Credential) kube.Rights { return kube.Review(t.Context(), other.Cluster, cred) }
		want(t, as(bearer(other.Tokens["reads"])), kube.NotProved, "incomplete")
		wantExcess(t, as(bearer(other.Tokens["hooked"])), "patch deployments.apps in prod")

		want(t, as(certified(reader)), kube.NotProved, "anonymous")
		other.bind(t, "system:anonymous", "system:basic-user", "")
		other.settle(t)
		want(t, as(certified(reader)), kube.NotProved, "ignores the credential")
	})
}

// webhook lets one user patch deployments in prod.
func webhook(w http.ResponseWriter, r *http.Request) {
	var review struct {
		Spec struct {
			User               string
			ResourceAttributes struct{ Verb, Resource, Namespace string }
		}
	}
	_ = json.NewDecoder(r.Body).Decode(&review)
	asked := review.Spec.ResourceAttributes
	allowed := strings.Join([]string{review.Spec.User, asked.Verb, asked.Resource, asked.Namespace}, " ") == "hooked patch deployments prod"
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(object{"apiVersion": "authorization.k8s.io/v1", "kind": "SubjectAccessReview", "status": object{"allowed": allowed}})
}
