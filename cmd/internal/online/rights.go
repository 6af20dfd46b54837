// Package online makes the network calls of "scan --online". AskIssuers asks whether
// keys are live. AskRights asks clusters and Doppler what the kept keys can do.
package online

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/cmd/internal/online/kube"
	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/doppler"
	"github.com/keysweep/keysweep/internal/formats/keypair"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/internal/issuer"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
)

const (
	// maxAskedOfEntry is for an entry that rotates, under which an agent can put any number of values.
	maxAskedOfEntry = 20
	maxPlaces       = 10
	maxNameWidth    = 200
)

// AskRights returns, by fingerprint, an answer for each row that has Rights. root stood for / in the sweep.
func AskRights(ctx context.Context, settings declared.Settings, rows []inventory.Row, values map[string]secret.Value, root string) map[string]inventory.Rights {
	answers, asked := map[string]inventory.Rights{}, map[[2]string]int{}
	for _, row := range rows {
		if row.Rights == nil {
			continue
		}
		entry, value := [2]string{row.Agent, row.Name}, values[row.Fingerprint]
		switch asked[entry]++; {
		case asked[entry] > maxAskedOfEntry:
			answers[row.Fingerprint] = notProved(fmt.Sprintf("its entry has more than %d values", maxAskedOfEntry))
		case row.Rights.Of == declared.RightsInDoppler:
			answers[row.Fingerprint] = askDoppler(ctx, settings, row, value)
		default:
			answers[row.Fingerprint] = askCluster(ctx, clusterOf(settings, row), value, textsOf(row, value, root))
		}
	}
	return answers
}

func notProved(why string) inventory.Rights {
	return inventory.Rights{Verdict: inventory.RightsNotProved, Why: why}
}

// clusterOf also looks among the other entries that pin the value, as a row shows only one.
func clusterOf(settings declared.Settings, row inventory.Row) *declared.Cluster {
	cluster := settings.Agent(row.Agent).Key(row.Name).Cluster
	for _, agent := range settings.Agents {
		for _, key := range agent.Keys {
			if slices.Contains(key.Fingerprints, row.Fingerprint) {
				cluster = cmp.Or(cluster, key.Cluster)
			}
		}
	}
	return cluster
}

func askCluster(ctx context.Context, cluster *declared.Cluster, value secret.Value, texts [][]byte) inventory.Rights {
	if cluster == nil {
		return notProved(`several entries keep this key; give each the same "cluster"`)
	}
	credential, err := kube.CredentialOf(value, texts...)
	if err != nil {
		return notProved(err.Error())
	}
	reviewed := kube.Review(ctx, *cluster, credential)
	verdicts := map[string]string{kube.ReadOnly: inventory.RightsAsDeclared, kube.Excessive: inventory.RightsExcessive}
	rights := inventory.Rights{Verdict: cmp.Or(verdicts[reviewed.Verdict], inventory.RightsNotProved), Identity: reviewed.Identity, Why: reviewed.Why}
	rights.Excess = reviewed.Excess
	return rights
}

// textsOf reads the files that may have a private key's certificate: its own, and those beside it.
func textsOf(row inventory.Row, value secret.Value, root string) (texts [][]byte) {
	if !keypair.IsPEM(value) {
		return nil
	}
	for _, s := range row.Sightings[:min(len(row.Sightings), maxPlaces)] {
		top := cmp.Or(root, "/")
		if s.PID != 0 {
			top = strings.TrimSuffix(root, "/") + procs.PathThrough(s.PID, "/")
		}
		if fs, err := hostfs.New(top); err == nil {
			texts = append(texts, keypair.TextsBeside(fs, s.Path)...)
			_ = fs.Close() // it is only read
		}
	}
	return texts
}

func askDoppler(ctx context.Context, settings declared.Settings, row inventory.Row, value secret.Value) inventory.Rights {
	if issuer.Of(issuer.Credential{Kind: row.Kind, Value: value}) != "doppler" {
		return notProved("the value does not look like a Doppler token, so it was not sent to Doppler")
	}
	client, err := doppler.New(settings.DopplerHost, value)
	if err != nil {
		return notProved(err.Error())
	}
	own := settings.Agent(row.Agent).Doppler
	rights := inventory.Rights{Verdict: inventory.RightsAsDeclared}
	fetchable, err := client.Fetchable(ctx, own)
	if err != nil {
		rights = notProved(err.Error())
	}
	for scope, names := range fetchable {
		prefix := scope.String() + "/"
		if scope == (declared.Scope{}) || own != nil && strings.EqualFold(scope.String(), own.String()) || own == nil && len(fetchable) == 1 {
			prefix = ""
		}
		for _, name := range names {
			name = strings.ReplaceAll(prefix+name, value.Reveal(), secret.Redacted)
			rights.Names = append(rights.Names, display.Shorten(display.WithoutRandomRuns(name), maxNameWidth))
		}
	}
	slices.Sort(rights.Names)
	return rights
}
