package limits

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

const kib, mib = 1 << 10, 1 << 20

func wantPhrases(t *testing.T, name string, phrases []string) {
	t.Helper()
	page, err := os.ReadFile("../../docs/reference/" + name)
	if err != nil {
		t.Fatal(err)
	}
	text := regexp.MustCompile(`\d,\d`).ReplaceAllStringFunc(string(page), func(digits string) string { return strings.ReplaceAll(digits, ",", "") })
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("docs/reference/%s does not say %q", name, phrase)
		}
	}
}

func TestTheManualStatesTheScope(t *testing.T) {
	wantPhrases(t, "searched.md", []string{
		fmt.Sprintf("model weights over %d MiB", MediaSize/mib),
	})
}

func TestTheManualStatesTheBudgetOfDailyReads(t *testing.T) {
	wantPhrases(t, "repeats.md", []string{fmt.Sprintf("at most %d files and %d GiB", RefreshedFiles, RefreshedBytes>>30), fmt.Sprintf("After %d days", TrustedDays)})
}

func TestTheManualStatesTheLimits(t *testing.T) {
	wantPhrases(t, "limits.md", []string{
		fmt.Sprintf("| YAML | %d MiB, or %d million words", ParseSize/mib, YAMLValues/1_000_000),
		fmt.Sprintf("others | %d MiB, or %d million words", ParseSize/mib, ParsedValues/1_000_000),
		fmt.Sprintf("| Shell scripts and binary plists | %d MiB", TreeSize/mib),
		fmt.Sprintf("%d MiB for one string", ParseSize/mib),
		fmt.Sprintf("at %d levels of nesting", Nesting),
		fmt.Sprintf("up to %d MiB for each account", AccountConfig/mib),
		fmt.Sprintf("| %d KiB for a token or private key, or %d KiB for a value", KeySize/kib, ValueSize/kib),
		fmt.Sprintf("A value of over %d KiB", ValueSize/kib),
		fmt.Sprintf("| %d layers of base64 and percent-encoding", Encodings),
		fmt.Sprintf("| %d layers.", ArchiveDepth),
		fmt.Sprintf("may grow %d times, and those that grow more share %d MiB", Expansion, Unpacked/mib),
		fmt.Sprintf("| %d different values in one file or process", Values),
		fmt.Sprintf("| %d in configs, logins and processes", Findings),
		fmt.Sprintf("| %d levels of folders, or %d KiB for a path", FolderDepth, PathSize/kib),
		fmt.Sprintf("| %d guesses for one cache, or %d in a sweep", GuessesPerCache, GuessesPerSweep),
		fmt.Sprintf("lists %d places of one value", Locations),
		fmt.Sprintf("of more than %d bytes is shown as `(long name)`", NameSize),
	})
}

func TestTheManualListsEachGapCode(t *testing.T) {
	var phrases []string
	for _, code := range gapcode.All {
		phrases = append(phrases, "`"+code+"`")
	}
	wantPhrases(t, "json.md", phrases)
}
