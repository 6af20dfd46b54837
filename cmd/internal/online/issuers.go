package online

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/issuer"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

const (
	// maxAskedOfIssuer keeps a flood of made-up tokens from getting this machine banned.
	maxAskedOfIssuer = 100
	askedAtOnce      = 4
)

// AskIssuers sets Online in each row that has a value.
func AskIssuers(ctx context.Context, settings declared.Settings, rows []inventory.Row, values map[string]secret.Value, sweep scan.Options) {
	client, asked, turns := issuer.NewClient(settings), map[string]int{}, make(chan struct{}, askedAtOnce)
	var asking sync.WaitGroup
	// Declared keys go first, so that they are never the ones past the limit.
	for _, declaredNow := range []bool{true, false} {
		for i := range rows {
			row := &rows[i]
			if len(row.Sightings) == 0 || (row.Action != "") != declaredNow {
				continue
			}
			key := issuer.Key{Credential: issuer.CredentialOf(*row, values[row.Fingerprint], sweep), Agent: row.Agent}
			if declaredNow {
				key.Entry = settings.Agent(row.Agent).Key(row.Name)
			}
			row.Online = &inventory.Online{Issuer: issuer.Of(key.Credential), State: string(issuer.Unknown)}
			if key.Entry.CheckCommand.Given() {
				row.Online.Issuer = "command"
			}
			if asked[row.Online.Issuer]++; asked[row.Online.Issuer] > maxAskedOfIssuer && key.Checkable() {
				row.Online.Why = fmt.Sprintf("not checked, because keysweep asks each issuer about at most %d keys; narrow the scan with paths or --agent", maxAskedOfIssuer)
				continue
			}
			turns <- struct{}{}
			asking.Go(func() {
				answer := checkAtFirstSight(ctx, client, key)
				row.Online.State, row.Online.Owner, row.Online.Why = string(answer.State), answer.Owner, display.WithoutRandomRuns(answer.Why)
				<-turns
			})
		}
	}
	asking.Wait()
}

// checkAtFirstSight doubts a refusal as Revoke does, or the ledger would call the key revoked before its command has run.
func checkAtFirstSight(ctx context.Context, client issuer.Client, key issuer.Key) issuer.Answer {
	answer, doubt := client.CheckKey(ctx, key), issuer.Doubt(key.Credential)
	if answer.State == issuer.Dead && doubt != "" && key.Entry.RevokeCommand.Given() && !key.Entry.CheckCommand.Given() {
		return issuer.Answer{State: issuer.Unknown, Why: answer.Why + "; " + doubt}
	}
	return answer
}

// RecordAnswers tells the ledger which of its keys were refused, and which work after all.
func RecordAnswers(l *ledger.Ledger, rows []inventory.Row, now time.Time) {
	for _, row := range rows {
		if row.Online != nil && row.Online.State != string(issuer.Unknown) {
			l.SetRevoked(row.Fingerprint, row.Online.State == string(issuer.Dead), now)
		}
	}
}
