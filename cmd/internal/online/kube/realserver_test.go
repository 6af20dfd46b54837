//go:build thirdparty

package kube_test

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/keysweep/keysweep/cmd/internal/online/kube"
	"github.com/keysweep/keysweep/internal/testkit/certtest"
	"github.com/keysweep/keysweep/internal/testkit/kubetest"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

type object = map[string]any

// A realServer has the namespaces prod and staging declared.
type realServer struct {
	*kubetest.APIServer
	Cluster kube.Cluster
}

func startServer(t *testing.T, etcd string, authority *certtest.Pair, users []string, flags ...string) *realServer {
	s := kubetest.StartAPIServer(t, etcd, authority, users, flags...)
	return &realServer{s, kube.Cluster{URL: s.URL, CAFile: s.CAFile, Namespaces: []string{"prod", "staging"}}}
}

func (s *realServer) create(t *testing.T, path, name string, body object) []byte {
	t.Helper()
	body["metadata"] = object{"name": name}
	data, err := s.Send(http.MethodPost, path, body)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

const rbacPath = "/apis/rbac.authorization.k8s.io/v1/"

func (s *realServer) bind(t *testing.T, user, role, namespace string) {
	path := rbacPath + "clusterrolebindings"
	if namespace != "" {
		path = rbacPath + "namespaces/" + namespace + "/rolebindings"
	}
	s.create(t, path, mint.Chars(12, mint.Lower), object{"roleRef": object{"kind": "ClusterRole", "name": role}, "subjects": []object{{"kind": "User", "name": user}}})
}

func (s *realServer) grant(t *testing.T, user string, granted grants) {
	for namespace, rules := range granted {
		role := "role-" + mint.Chars(12, mint.Lower)
		s.create(t, rbacPath+"clusterroles", role, object{"rules": rules})
		s.bind(t, user, role, namespace)
	}
}

// settle waits until the authorizer has seen all grants so far. It sees each kind in order, so a last one of each tells.
func (s *realServer) settle(t *testing.T) {
	user := mint.Chars(12, mint.Lower)
	s.grant(t, user, grants{"": {allow("get", "", "nodes")}, "prod": {allow("get", "", "pods")}})
	for _, resource := range []string{"nodes", "pods"} {
		if !kubetest.Within(time.Minute, func() bool { return s.allows(t, user, object{"verb": "get", "resource": resource}) }) {
			t.Fatal("a grant did not take effect")
		}
	}
}

// allows asks the authorizer itself about a right in prod.
func (s *realServer) allows(t *testing.T, user string, attributes object) bool {
	attributes["namespace"] = "prod"
	var review struct{ Status struct{ Allowed bool } }
	data := s.create(t, "/apis/authorization.k8s.io/v1/subjectaccessreviews", "", object{"spec": object{"user": user, "resourceAttributes": attributes}})
	return json.Unmarshal(data, &review) == nil && review.Status.Allowed
}
