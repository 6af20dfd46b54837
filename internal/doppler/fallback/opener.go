package fallback

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"runtime"
	"slices"
	"sync"

	"github.com/DopplerHQ/cli/pkg/models"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
	"github.com/keysweep/keysweep/internal/secret"
)

// Why a file stays sealed.
var (
	errNoToken = gapcode.Errorf(gapcode.Encrypted, "sealed Doppler cache: no token or passphrase on this machine opens it")
	errGaveUp  = gapcode.Errorf(gapcode.Encrypted, "sealed Doppler cache: too many passphrases to try")
)

// An Opener opens the fallback files of one sweep, within a budget of work.
type Opener struct {
	// Clues may grow between calls.
	Clues
	// worked lists the passphrases that opened a file: a project's other files share one.
	worked []secret.Value
	failed map[*Fallback]map[string]bool
	byHash map[[sha256.Size]byte]secret.Value
	// ofTokens is what fromTokens gave when there were that many clues.
	ofTokens    []secret.Value
	clues       int
	roundsSpent int
}

var nameHash = regexp.MustCompile(`^\.secrets-([0-9a-f]{64})`)

// Named reports whether the file's name tells its passphrase, so that it opens at the first try.
func (o *Opener) Named(f *Fallback) bool { return len(o.fromName(f)) > 0 }

// fromName finds the passphrase whose hash is the file's name.
func (o *Opener) fromName(f *Fallback) []secret.Value {
	digits := nameHash.FindStringSubmatch(f.Name)
	if digits == nil {
		return nil
	}
	if passphrases := o.fromTokens(); o.byHash == nil {
		o.byHash = map[[sha256.Size]byte]secret.Value{}
		for _, passphrase := range passphrases {
			for _, format := range []string{"", ":json", ":env", ":env-no-quotes", ":docker", ":dotnet-json", ":yaml"} {
				o.byHash[sha256.Sum256([]byte(passphrase.Reveal()+format))] = passphrase
			}
		}
	}
	hash, _ := hex.DecodeString(digits[1]) // the pattern admits only hex
	if passphrase, ok := o.byHash[[sha256.Size]byte(hash)]; ok {
		return []secret.Value{passphrase}
	}
	return nil
}

// fromTokens lists each token alone, and then with each project and config.
func (o *Opener) fromTokens() []secret.Value {
	clues := len(o.tokens) + len(o.projects) + len(o.configs)
	if clues == o.clues {
		return o.ofTokens
	}
	all := slices.Clone(o.tokens)
	for _, project := range o.projects {
		for _, config := range o.configs {
			for _, token := range o.tokens[:min(len(o.tokens), max(limits.Combinations-len(all), 0))] {
				all = append(all, secret.New(token.Reveal()+":"+project+":"+config))
			}
		}
	}
	o.ofTokens, o.clues, o.byHash = all, clues, nil
	return all
}

// Open returns the file's plaintext, in a format that says where each value ends. Called again, it tries only what new clues add.
func (o *Opener) Open(ctx context.Context, f *Fallback) ([]byte, error) {
	if o.failed == nil {
		o.failed = map[*Fallback]map[string]bool{}
	}
	if o.failed[f] == nil {
		o.failed[f] = map[string]bool{}
	}
	failed := o.failed[f]
	// However many have failed before, one more than may be tried is among these.
	ofTokens := o.fromTokens()
	guesses := slices.Concat(o.fromName(f), o.passphrases, o.worked, ofTokens[:min(len(ofTokens), limits.GuessesPerCache+1)])
	// The first guess is mostly right, so it gets the processor to itself.
	for width := 1; len(guesses) > 0; width = runtime.GOMAXPROCS(0) {
		var batch []secret.Value
		for ; len(guesses) > 0 && len(batch) < width; guesses = guesses[1:] {
			if guess := guesses[0]; !failed[guess.Reveal()] {
				if len(failed) == limits.GuessesPerCache || o.roundsSpent > limits.GuessesPerSweep*models.Pbkdf2Rounds || ctx.Err() != nil {
					return nil, errGaveUp
				}
				failed[guess.Reveal()] = true
				o.roundsSpent += f.rounds
				batch = append(batch, guess)
			}
		}
		if plaintext, ok := o.try(f, batch); ok {
			return quoteRawValues(plaintext), nil
		}
	}
	return nil, errNoToken
}

func (o *Opener) try(f *Fallback, batch []secret.Value) ([]byte, bool) {
	plaintexts, opened := make([][]byte, len(batch)), make([]bool, len(batch))
	var group sync.WaitGroup
	for i, passphrase := range batch {
		group.Go(func() { plaintexts[i], opened[i] = f.decrypt(passphrase.Reveal()) })
	}
	group.Wait()
	i := slices.Index(opened, true)
	if i < 0 {
		return nil, false
	}
	o.worked = withValue(o.worked, batch[i])
	return plaintexts[i], true
}
