package kube_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/keysweep/keysweep/cmd/internal/online/kube"
	"github.com/keysweep/keysweep/internal/testkit/kubetest"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

const anything = "any verb on *.* (secrets included) cluster-wide"

type faults = map[string]http.HandlerFunc

func answer(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

func numbered(prefix string, n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprint(prefix, i))
	}
	return names
}

func TestWhichNamespacesAreReviewed(t *testing.T) {
	writer, found := inProd(allow("delete", "", "pods")), "delete pods in prod"
	want(t, review(t, &kubetest.Cluster{Rules: writer}, "staging"), kube.ReadOnly, "those in staging; the credential is not allowed to list")
	wantExcess(t, review(t, &kubetest.Cluster{Rules: writer, Namespaces: []string{"prod"}}, "staging"), found)
	wantExcess(t, review(t, &kubetest.Cluster{Rules: writer, User: "system:serviceaccount:prod:bot"}, "staging"), found)
	wantExcess(t, review(t, &kubetest.Cluster{Rules: everywhere(allow("delete", "", "pods"))}), "delete pods cluster-wide")
	want(t, review(t, &kubetest.Cluster{}), kube.NotProved, "names no namespaces")
	want(t, review(t, &kubetest.Cluster{}, "*"), kube.NotProved, "not the name of a namespace")
	want(t, review(t, &kubetest.Cluster{Namespaces: []string{"a", "b"}}), kube.ReadOnly, "2 namespaces")
	want(t, review(t, &kubetest.Cluster{Namespaces: numbered("n", 1001)}), kube.NotProved, "more than 1000")
}

func TestAPartAnswerShowsExcessButNeverReadOnly(t *testing.T) {
	want(t, review(t, &kubetest.Cluster{Unlisted: grants{}}, "prod"), kube.NotProved, "incomplete")
	want(t, review(t, &kubetest.Cluster{EvaluationError: "no such role"}, "prod"), kube.NotProved, "no such role")
	got := review(t, &kubetest.Cluster{Unlisted: inProd(allow("patch", "apps", "deployments"))}, "prod")
	wantExcess(t, got, "patch deployments.apps in prod")
	want(t, got, kube.Excessive, "incomplete")
	wantExcess(t, review(t, &kubetest.Cluster{Unlisted: everywhere(allow("*", "*", "*"))}, "prod"), anything)
	wantExcess(t, review(t, &kubetest.Cluster{Groups: []string{"system:masters"}}, "prod"), anything)
	for _, call := range []string{kubetest.WhoAmI, kubetest.Rules, kubetest.Namespaces} {
		c := kubetest.Cluster{Rules: inProd(allow("get", "", "pods/exec")), Faults: faults{call: kubetest.Status(http.StatusBadGateway)}}
		wantExcess(t, review(t, &c, "prod"), "get pods/exec in prod")
	}
}

func TestFaultsProveNothing(t *testing.T) {
	elsewhere := kubetest.Cluster{Faults: faults{"away": func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }}}
	for why, fault := range map[string]http.HandlerFunc{
		"does not accept":  kubetest.Status(http.StatusUnauthorized),
		"HTTP 404":         kubetest.Status(http.StatusNotFound),
		"HTTP 429":         kubetest.Status(http.StatusTooManyRequests),
		"HTTP 500":         kubetest.Status(http.StatusInternalServerError),
		"redirect":         http.RedirectHandler(elsewhere.Start(t)+"/away", http.StatusTemporaryRedirect).ServeHTTP,
		"does not look":    answer(`{}`),
		"from Kubernetes":  answer(`<html>`),
		"too large":        answer(strings.Repeat(" ", 9<<20)),
		"connection broke": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		for _, call := range []string{kubetest.WhoAmI, kubetest.Rules, kubetest.Namespaces} {
			want(t, review(t, &kubetest.Cluster{Faults: faults{call: fault}}, "prod"), kube.NotProved, why)
		}
	}
	for _, c := range []struct{ call, body, why string }{
		{kubetest.WhoAmI, `{"kind":"SelfSubjectReview"}`, "does not look like"},
		{kubetest.Rules, `{"kind":"SelfSubjectRulesReview"}`, "does not look like"},
		{kubetest.Rules, `{"kind":"SelfSubjectRulesReview","status":{"incomplete":false}}`, "lists no rights"},
		{kubetest.Namespaces, `{"kind":"NamespaceList","metadata":{"continue":"x"},"items":[{"metadata":{"name":"a"}}]}`, "more than"},
	} {
		want(t, review(t, &kubetest.Cluster{Faults: faults{c.call: answer(c.body)}}, "prod"), kube.NotProved, c.why)
	}
	vast := kubetest.Rule{Verbs: []string{"get"}, APIGroups: numbered("g", 5000), Resources: numbered("r", 5000)}
	want(t, review(t, &kubetest.Cluster{Rules: inProd(vast)}, "prod"), kube.NotProved, "too many rights")
}

func TestASilentServerIsLeft(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	c := kubetest.Cluster{Token: mint.Opaque(40), Faults: faults{kubetest.Rules: func(http.ResponseWriter, *http.Request) { <-t.Context().Done() }}}
	want(t, kube.Review(ctx, kube.Cluster{URL: c.Start(t), Namespaces: []string{"prod"}}, bearer(c.Token)), kube.NotProved, "timed out")
}

func TestBadSettingsSendNothing(t *testing.T) {
	c := kubetest.Cluster{Faults: faults{kubetest.WhoAmI: func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") }}}
	url := c.Start(t)
	for why, cluster := range map[string]kube.Cluster{
		"not one https": {},
		"user name":     {URL: strings.Replace(url, "//", "//admin@", 1)},
		"CA file":       {URL: url, CAFile: t.TempDir()},
	} {
		want(t, kube.Review(t.Context(), cluster, bearer(mint.Opaque(40))), kube.NotProved, why)
	}
	want(t, kube.Review(t.Context(), kube.Cluster{URL: url}, kube.Credential{}), kube.NotProved, "no credential")
}

func TestWhatTheServerSaysIsMaskedAndBounded(t *testing.T) {
	// The dashes hide the token from a search for random runs.
	token, other := mint.UUID(), mint.Opaque(40)
	got := review(t, &kubetest.Cluster{
		Token: token, User: "user-" + token[4:], EvaluationError: "\x1b[2J " + other + strings.Repeat(" long", 1000),
		Rules: inProd(
			named(allow("get", "", "secrets"), token, other, "a\nb", "c"),
			kubetest.Rule{Verbs: numbered(strings.Repeat("v", 1000), 30), APIGroups: []string{other}, Resources: numbered("r", 100)},
		),
	}, "prod")
	text := fmt.Sprint(got)
	if len(got.Excess) != 21 || len(text) > 16<<10 || strings.Contains(text, token[4:20]) || strings.Contains(text, other[:20]) || strings.ContainsAny(text, "\x1b\n") {
		t.Errorf("got %q", got)
	}
}
