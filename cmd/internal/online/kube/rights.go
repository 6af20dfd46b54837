package kube

import (
	"iter"
	"slices"
	"strings"
)

const (
	all  = "*"
	core = ""
	rbac = "rbac.authorization.k8s.io"
)

// A right is one verb on one resource, or on a URL that is no resource.
type right struct {
	verb, group, resource string
	// names are the only objects that it holds for, fit to show. Empty means all.
	names string
	isURL bool
}

var everything = right{verb: all, group: all, resource: all}

// rights takes the rules apart. show makes a list of names fit to show.
func (l ruleList) rights(show func([]string) string) iter.Seq[right] {
	return func(yield func(right) bool) {
		withVerbs := func(r right, verbs []string) bool {
			for _, r.verb = range verbs {
				if !yield(r) {
					return false
				}
			}
			return true
		}
		for _, rule := range l.ResourceRules {
			if len(rule.Verbs) == 0 {
				continue
			}
			names := show(rule.ResourceNames)
			for _, group := range rule.APIGroups {
				for _, resource := range rule.Resources {
					if !withVerbs(right{group: group, resource: resource, names: names}, rule.Verbs) {
						return
					}
				}
			}
		}
		for _, rule := range l.NonResourceRules {
			for _, url := range rule.NonResourceURLs {
				if !withVerbs(right{resource: url, isURL: true}, rule.Verbs) {
					return
				}
			}
		}
	}
}

// A severity orders rights, worst first.
type severity int

const (
	total severity = iota
	// escalating rights lead to further ones: other identities, secrets, a way into a workload.
	escalating
	writing
	reading
)

var (
	readVerbs       = []string{"get", "list", "watch"}
	escalatingVerbs = []string{"impersonate", "bind", "escalate"}
	// Everyone has these, and they store nothing.
	selfReviews = map[string]string{
		"selfsubjectreviews": authentication, "selfsubjectaccessreviews": authorization, "selfsubjectrulesreviews": authorization,
	}
	// A get on these subresources opens a connection. The last two are KubeVirt's.
	tunnels = []string{"exec", "attach", "portforward", "proxy", "console", "vnc"}
	// These groups have such subresources, so that a get on all their resources includes one.
	tunnelGroups = []string{all, core, "subresources.kubevirt.io"}
)

// severity takes every verb that it does not know for a write.
func (r right) severity() severity {
	reads := slices.Contains(readVerbs, r.verb)
	switch group, isSelfReview := selfReviews[r.resource]; {
	case r.isURL && (reads || r.verb == "head"):
		return reading
	case r.isURL:
		return writing
	case isSelfReview && group == r.group:
		return reading
	case r == everything:
		return total
	case r.covers(core, "secrets"), r.opensTunnel() && r.verb != "list" && r.verb != "watch":
		return escalating
	case reads:
		return reading
	case slices.Contains(escalatingVerbs, r.verb), r.group == rbac, r.covers(core, "serviceaccounts/token"):
		return escalating
	}
	return writing
}

// covers matches as RBAC does, where "*/token" is a wildcard and "pods/*" is not.
func (r right) covers(group, resource string) bool {
	_, subresource, hasSubresource := strings.Cut(resource, "/")
	return (r.group == all || r.group == group) && (r.resource == all || r.resource == resource || hasSubresource && r.resource == "*/"+subresource)
}

func (r right) opensTunnel() bool {
	_, subresource, _ := strings.Cut(r.resource, "/")
	return slices.Contains(tunnels, subresource) || r.resource == all && slices.Contains(tunnelGroups, r.group)
}

// These are asked about one by one where the server's list of rights is not whole.
var (
	namespaceProbes = slices.Concat(
		rightsTo("get list watch create", core, "secrets"),
		rightsTo("get create", core, "pods/exec pods/attach pods/portforward pods/proxy services/proxy"),
		rightsTo("create patch delete", core, "pods configmaps services"),
		rightsTo("create", core, "serviceaccounts/token"),
		rightsTo("impersonate", core, "serviceaccounts"),
		rightsTo("create patch delete", "apps", "deployments"),
		rightsTo("create", "batch", "jobs"),
		rightsTo("create", rbac, "rolebindings"),
	)
	clusterProbes = slices.Concat(
		[]right{everything},
		rightsTo("get", core, "nodes/proxy"),
		rightsTo("patch delete", core, "nodes namespaces"),
		rightsTo("impersonate", core, "users groups"),
		rightsTo("create", rbac, "clusterrolebindings"),
		rightsTo("bind escalate", rbac, "clusterroles"),
		namespaceProbes,
	)
)

func rightsTo(verbs, group, resources string) (rights []right) {
	for resource := range strings.FieldsSeq(resources) {
		for verb := range strings.FieldsSeq(verbs) {
			rights = append(rights, right{verb: verb, group: group, resource: resource})
		}
	}
	return rights
}
