package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/formats/keypair"
	"github.com/keysweep/keysweep/internal/text/display"
)

const (
	maxNamespaces = 1000
	// maxProbed is how many namespaces get access reviews, at some thirty requests each.
	maxProbed = 20
	// maxRights bounds one answer, since each rule is a product of its lists.
	maxRights = 100_000
	// nowhere has no grants of its own, so its rules are the cluster-wide ones.
	nowhere = "keysweep-no-such-namespace"
)

var namespaceName = regexp.MustCompile(`^[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?$`)

// A review is that of one identity.
type review struct {
	client *client
	mask   mask
	// chain is nil for a token.
	chain  keypair.Chain
	excess excess
	// doubt is the first reason why read-only cannot be concluded.
	doubt string
	// stopped says that further requests would be in vain.
	stopped bool
}

func (r *review) run(ctx context.Context, declared []string) Rights {
	who := r.identify(ctx)
	namespaces, covered := r.scope(ctx, who, declared)
	var unclear []string
	for _, namespace := range append([]string{clusterWide}, namespaces...) {
		if !r.stopped && !r.readRules(ctx, namespace) {
			unclear = append(unclear, namespace)
		}
	}
	for _, namespace := range unclear[:min(len(unclear), 1+maxProbed)] {
		r.probe(ctx, namespace)
	}
	rights := Rights{Identity: r.mask.show(who.Username, phraseWidth), Excess: r.excess.lines(r.mask), Why: r.doubt}
	switch {
	case len(rights.Excess) > 0:
		rights.Verdict = Excessive
	case r.doubt != "":
		rights.Verdict = NotProved
	default:
		rights.Verdict, rights.Why = ReadOnly, covered
	}
	return rights
}

func (r *review) doubts(format string, args ...any) {
	r.doubt = cmp.Or(r.doubt, fmt.Sprintf(format, args...))
}

func (r *review) failed(asking string, err error) {
	r.doubts("asking %s: %v", asking, err)
	r.stopped = r.stopped || final(err)
}

// identify makes sure that the answers will be about the credential. A server
// that ignores it answers for the anonymous user, and a proxy may for its own.
func (r *review) identify(ctx context.Context) user {
	who, err := r.client.whoAmI(ctx)
	switch {
	case errors.Is(err, status(http.StatusForbidden)):
		r.doubts("the server will not say who the credential belongs to (HTTP 403); it may be ignoring the credential and seeing an anonymous user")
	case errors.Is(err, status(http.StatusNotFound)):
		r.doubts("the server cannot say who the credential belongs to (HTTP 404); check the address, and that it runs Kubernetes 1.28 or later")
	case err != nil:
		r.failed("who the credential belongs to", err)
	case who.Username == "system:anonymous" || slices.Contains(who.Groups, "system:unauthenticated"):
		r.doubts("the server ignores the credential, and sees an anonymous user")
		r.stopped = true
	case r.chain != nil && who.Username != r.chain[0].Subject.CommonName:
		r.doubts("the server sees a different user from the one in the certificate")
	case slices.Contains(who.Groups, "system:masters"): // it passes every authorizer, with or without a rule
		r.excess.add(everything, clusterWide)
	}
	return who
}

// scope returns the namespaces to review, the declared ones first, and how much of the cluster that is.
func (r *review) scope(ctx context.Context, who user, declared []string) (namespaces []string, covered string) {
	if r.stopped {
		return nil, ""
	}
	listed, more, err := r.client.namespaces(ctx, maxNamespaces)
	switch forbidden := errors.Is(err, status(http.StatusForbidden)); {
	case forbidden && len(declared) == 0:
		r.doubts("the inventory names no namespaces, and the credential is not allowed to list them")
	case err != nil && !forbidden:
		r.failed("for the namespaces", err)
	case more:
		r.doubts("the cluster has more than %d namespaces", maxNamespaces)
	}
	var own []string
	if account, ok := strings.CutPrefix(who.Username, "system:serviceaccount:"); ok {
		own = strings.Split(account, ":")[:1]
	}
	for _, name := range slices.Concat(declared, own, listed) {
		if !namespaceName.MatchString(name) {
			r.doubts(`"%s" is not the name of a namespace`, r.mask.name(name))
		} else if !slices.Contains(namespaces, name) {
			namespaces = append(namespaces, name)
		}
	}
	if err == nil {
		return namespaces, "covers cluster-wide rights and every namespace (the cluster has " + display.Count(len(listed), "namespace") + ")"
	}
	return namespaces, "covers cluster-wide rights and those in " + r.mask.names(namespaces) + "; the credential is not allowed to list namespaces, so rights in other namespaces were not checked"
}

// readRules records the excess in a namespace, and reports whether the answer was whole.
func (r *review) readRules(ctx context.Context, namespace string) bool {
	where := r.mask.scope([]string{namespace})
	list, err := r.client.rulesIn(ctx, cmp.Or(namespace, nowhere))
	if err != nil {
		r.failed("for its rights "+where, err)
		return false
	}
	var count int
	for granted := range list.rights(r.mask.names) {
		if count++; count > maxRights {
			break
		}
		r.excess.add(granted, namespace)
	}
	switch {
	case count > maxRights:
		r.doubts("the credential has too many rights %s to check", where)
	case *list.Incomplete:
		r.doubts("the server's list of its rights %s is incomplete, as it is with a webhook authorizer", where)
	case list.EvaluationError != "":
		r.doubts("the server could not work out all its rights %s: %s", where, r.mask.show(list.EvaluationError, phraseWidth))
	case count == 0:
		r.doubts("the server lists no rights %s, not even the right to list one's own rights", where)
	default:
		return true
	}
	return false
}

// probe can show an excess, but never that there is none.
func (r *review) probe(ctx context.Context, namespace string) {
	probes := namespaceProbes
	if namespace == clusterWide {
		probes = clusterProbes
	}
	for _, asked := range probes {
		if r.stopped || slices.Contains(r.excess[everything], clusterWide) {
			return
		}
		allowed, err := r.client.may(ctx, asked, namespace)
		if err != nil {
			r.failed("about one right", err)
			return
		}
		if allowed {
			r.excess.add(asked, namespace)
		}
	}
}
