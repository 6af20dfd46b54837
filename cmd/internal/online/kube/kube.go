// Package kube asks a Kubernetes API server whether a credential can do more
// than read. It changes nothing there. Start at CredentialOf and Review.
package kube

import (
	"context"
	"slices"
	"time"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/formats/keypair"
)

// A Cluster comes from the inventory alone, never from a kubeconfig.
type Cluster = declared.Cluster

// The verdicts.
const (
	ReadOnly  = "read-only"
	Excessive = "excessive"
	NotProved = "not-proved"
)

// Rights is what a review showed. All its text is bounded, masked and escaped.
type Rights struct {
	Verdict string
	// Identity is whom the server takes the credential for, if it said.
	Identity string
	// Excess has lines such as "create, delete deployments.apps in prod", worst first.
	Excess []string
	// Why says what was covered, or else what kept the review from being whole.
	// It is empty for an Excessive verdict from a whole review.
	Why string
}

const reviewTimeout = 2 * time.Minute

// Review returns ReadOnly only if every answer was whole. A key with several
// certificates is as many identities, and gets the verdict of the worst.
func Review(ctx context.Context, c Cluster, cred Credential) Rights {
	if cred.value.Reveal() == "" {
		return Rights{Verdict: NotProved, Why: "there is no credential to check"}
	}
	ctx, cancel := context.WithTimeout(ctx, reviewTimeout)
	defer cancel()
	chains := cred.chains
	if len(chains) == 0 {
		chains = []keypair.Chain{nil}
	}
	var results []Rights
	for _, chain := range chains {
		client, err := newClient(c, cred.value, chain)
		if err != nil {
			return Rights{Verdict: NotProved, Why: err.Error()}
		}
		r := review{client: client, mask: mask{client.token}, chain: chain, excess: excess{}}
		results = append(results, r.run(ctx, c.Namespaces))
		client.http.CloseIdleConnections()
	}
	worstFirst := []string{Excessive, NotProved, ReadOnly}
	return slices.MinFunc(results, func(a, b Rights) int {
		return slices.Index(worstFirst, a.Verdict) - slices.Index(worstFirst, b.Verdict)
	})
}
