// Package kubetest is a stand-in for the self-review calls of a Kubernetes API server.
// With the thirdparty tag, it also starts a real one.
package kubetest

import (
	"cmp"
	"encoding/json"
	"net"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
)

// The calls, as Cluster.Faults names them.
const (
	WhoAmI     = "selfsubjectreviews"
	Rules      = "selfsubjectrulesreviews"
	Access     = "selfsubjectaccessreviews"
	Namespaces = "namespaces"
)

// ClusterWide stands in place of a namespace.
const ClusterWide = ""

// A Rule is one of RBAC's.
type Rule struct {
	Verbs           []string `json:"verbs"`
	APIGroups       []string `json:"apiGroups,omitempty"`
	Resources       []string `json:"resources,omitempty"`
	ResourceNames   []string `json:"resourceNames,omitempty"`
	NonResourceURLs []string `json:"nonResourceURLs,omitempty"`
}

// Allow makes a rule from lists with spaces, as in Allow("get list", "apps", "deployments").
func Allow(verbs, group, resources string) Rule {
	return Rule{Verbs: strings.Fields(verbs), APIGroups: []string{group}, Resources: strings.Fields(resources)}
}

// A Cluster knows one identity. Once it has started, use Change.
type Cluster struct {
	// Token is the one that it accepts. Behind TLS, it also accepts a verified client certificate.
	Token string
	// User is the token's, "agent" by default.
	User   string
	Groups []string
	// Rules are by namespace. Those that everyone has are added.
	Rules map[string][]Rule
	// Unlisted rules show only in access reviews, as a webhook's do. If it is not nil, every list is incomplete.
	Unlisted        map[string][]Rule
	EvaluationError string
	// Namespaces are what a list gives. If it is nil, listing is forbidden.
	Namespaces []string
	// Anonymous answers a request with no credential, in place of a 403.
	Anonymous bool
	// Faults answer in place of a call.
	Faults map[string]http.HandlerFunc

	changing sync.RWMutex
}

// Change runs edit between requests.
func (c *Cluster) Change(edit func()) {
	c.changing.Lock()
	defer c.changing.Unlock()
	edit()
}

// Status is a fault.
func Status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

// Start serves plain HTTP on loopback until the test ends, and returns the URL.
// httptest would put a private key into the memory of the test's processes.
func (c *Cluster) Start(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := &http.Server{Handler: c}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	return "http://" + listener.Addr().String()
}

type object = map[string]any

type attributes struct{ Verb, Group, Resource, Subresource, Namespace string }

func (c *Cluster) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.changing.RLock()
	defer c.changing.RUnlock()
	call := path.Base(r.URL.Path)
	if fault := c.Faults[call]; fault != nil {
		fault(w, r)
		return
	}
	var question struct {
		Kind string
		Spec struct {
			Namespace          string
			ResourceAttributes attributes
		}
	}
	_ = json.NewDecoder(r.Body).Decode(&question) // a list has no body
	reply := func(status object) {
		w.WriteHeader(http.StatusCreated)
		_ = json.NewEncoder(w).Encode(object{"kind": question.Kind, "status": status})
	}
	switch user, refusal := c.authenticate(r); {
	case refusal != 0:
		w.WriteHeader(refusal)
	case call == WhoAmI:
		reply(object{"userInfo": object{"username": user, "groups": c.Groups}})
	case call == Rules && question.Spec.Namespace != "":
		reply(c.rulesIn(question.Spec.Namespace))
	case call == Access:
		reply(object{"allowed": c.allows(question.Spec.ResourceAttributes)})
	case call == Namespaces && c.Namespaces != nil:
		var items []object
		for _, name := range c.Namespaces {
			items = append(items, object{"metadata": object{"name": name}})
		}
		_ = json.NewEncoder(w).Encode(object{"kind": "NamespaceList", "items": items})
	default:
		w.WriteHeader(http.StatusForbidden)
	}
}

func (c *Cluster) authenticate(r *http.Request) (user string, refusal int) {
	switch sent := r.Header.Get("Authorization"); {
	case r.TLS != nil && len(r.TLS.VerifiedChains) > 0:
		return r.TLS.PeerCertificates[0].Subject.CommonName, 0
	case sent == "Bearer "+c.Token:
		return cmp.Or(c.User, "agent"), 0
	case sent != "":
		return "", http.StatusUnauthorized
	case c.Anonymous:
		return "system:anonymous", 0
	}
	return "", http.StatusForbidden
}

func (c *Cluster) rulesIn(namespace string) object {
	resources := []Rule{Allow("create", "authorization.k8s.io", Access+" "+Rules), Allow("create", "authentication.k8s.io", WhoAmI)}
	urls := []Rule{{Verbs: []string{"get"}, NonResourceURLs: []string{"/api", "/apis/*", "/healthz"}}}
	for _, rule := range slices.Concat(c.Rules[ClusterWide], c.Rules[namespace]) {
		if rule.NonResourceURLs != nil {
			urls = append(urls, rule)
		} else {
			resources = append(resources, rule)
		}
	}
	return object{"resourceRules": resources, "nonResourceRules": urls, "incomplete": c.Unlisted != nil, "evaluationError": c.EvaluationError}
}

func (c *Cluster) allows(a attributes) bool {
	has := func(list []string, wanted string) bool {
		return slices.Contains(list, wanted) || slices.Contains(list, "*")
	}
	rules := slices.Concat(c.Rules[ClusterWide], c.Rules[a.Namespace], c.Unlisted[ClusterWide], c.Unlisted[a.Namespace])
	return slices.ContainsFunc(rules, func(r Rule) bool {
		return has(r.Verbs, a.Verb) && has(r.APIGroups, a.Group) && has(r.Resources, path.Join(a.Resource, a.Subresource)) && r.ResourceNames == nil
	})
}
