package limits

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

const kib, mib = 1 << 10, 1 << 20

func wantPhrases(t *testing.T, name string, phrases []string) {
	t.Helper()
	page, err := os.ReadFile("../../docs/" + name)
	if err != nil {
		t.Fatal(err)
	}
	text := regexp.MustCompile(`\d,\d`).ReplaceAllStringFunc(string(page), func(digits string) string { return strings.ReplaceAll(digits, ",", "") })
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("docs/%s does not say %q", name, phrase)
		}
	}
}

func TestTheManualStatesTheScope(t *testing.T) {
	wantPhrases(t, "searched.md", []string{
		fmt.Sprintf("is read %d levels deep: its configs, and its other files of up to %d MiB", WorkdirDepth, SmallFile/mib),
		fmt.Sprintf("model weights over %d MiB", MediaSize/mib),
		fmt.Sprintf("of more than %d bytes is shown as `(long name)` with its class, and only the last %d KiB", NameSize, FieldSize/kib),
	})
}

func TestTheManualStatesTheLimits(t *testing.T) {
	wantPhrases(t, "limits.md", []string{
		fmt.Sprintf("| %d MiB a file; %d KiB for YAML, shell and binary plists; %d values", ParseSize/mib, TreeSize/kib, ParsedValues),
		fmt.Sprintf("| %d levels of nesting", Nesting),
		fmt.Sprintf("| %d KiB for a value that only its name tells; %d KiB for a token", ValueSize/kib, KeySize/kib),
		fmt.Sprintf("Only %d files of more than %d KiB", LargeParses, LargeParse/kib),
		fmt.Sprintf("| %d layers of base64 and percent-encoding, which may give %d times", Encodings, Decoded),
		fmt.Sprintf("may grow %d times, to at most %d MiB", Inflation, Inflated/mib),
		fmt.Sprintf("| %d layers of gzip", ArchiveDepth),
		fmt.Sprintf("may grow %d times. Those that grow more share %d MiB", Expansion, Unpacked/mib),
		fmt.Sprintf("| %d places of one value", Locations),
		fmt.Sprintf("| %d different values in one file or process, or %d with", Values, Copies),
		fmt.Sprintf("| %d places in configs", Findings),
		fmt.Sprintf("may have %d times its size compared", Compared), fmt.Sprintf("fills them, share %d GiB", ComparedInSweep>>30),
		fmt.Sprintf("| %d gaps", Gaps),
		fmt.Sprintf("room for %d values in one source, and %d in a sweep", ReserveInSource, ReserveInSweep),
		fmt.Sprintf("| %d levels of folders, and %d KiB", FolderDepth, PathSize/kib),
		fmt.Sprintf("| %d pointers in one source, and %d links", Pointers, Targets),
		fmt.Sprintf("| %d folders that one source changes to, and %d tries of its relative paths from them, in %d MiB", Pointers, PointersInFolders, PathsInFolders/mib),
		fmt.Sprintf("| %d matches for one step of a pattern, and %d commas", GlobMatches, GlobCommas),
		fmt.Sprintf("| %d units, accounts and pointers that lead to one file. Files with more share %d |", Owners, OwnersInSweep),
		fmt.Sprintf("| %d rounds", Rounds),
		fmt.Sprintf("| %d guesses for one cache, and the rounds of %d usual", GuessesPerCache, GuessesPerSweep),
		fmt.Sprintf("| %d each of tokens", Clues),
		fmt.Sprintf("| %d MiB of caches", CacheBytes/mib),
		fmt.Sprintf("| %d MiB of one account's agent configs, %d MCP servers of one agent, %d entries", AccountConfig/mib, Servers, Listed),
		fmt.Sprintf("| %d folders with a dotenv file in the top %d levels", BotFolders, BotDepth),
		fmt.Sprintf("| %d rows of one kind of access and %d files for one account; %d settings", AccessRows, AccessLookups, AccessSettings),
		fmt.Sprintf("more than %d comments in a row", CommentsInARow),
		fmt.Sprintf("| %d KiB for the definition of a SQLite table, and %d MiB", TableDefinition/kib, Schema/mib),
		fmt.Sprintf("| %d KiB for a line that follows a syntax error; %d layers", LooseLine/kib, NestedDocuments),
		fmt.Sprintf("| %d MiB for `/etc/passwd` or `/etc/group`; %d MiB for a file of a process", AccountFile/mib, CopiedProcFile/mib),
		fmt.Sprintf("| %d MiB for such a file, which is parsed in pieces of %d KiB", PiecesSize/mib, PieceSize/kib),
		fmt.Sprintf("of more than %d KiB is divided", (PieceSize-PieceSize/8)/kib),
		fmt.Sprintf("Pieces overlap by %d KiB", ShellLine/kib),
		fmt.Sprintf("in %d combinations", Combinations),
		fmt.Sprintf("| %d homes; %d processes of one agent; %d configs", Homes, Launches, ConfigSources),
		fmt.Sprintf("access: %d mount namespaces, %d MiB a file, and %d MiB in each", AccessViews, ParseSize/mib, AccessBytes/mib),
		fmt.Sprintf("| %d entries of a folder and %d levels of a path", AccessListed, AccessDepth),
		fmt.Sprintf("| %d levels of includes in a git or SSH config, and %d files", IncludeDepth, GitFiles),
		fmt.Sprintf("| %d levels of includes, %d files and %d MiB in sudoers", SudoersDepth, SudoersFiles, ParseSize/mib),
		fmt.Sprintf("| %d commands that sudo or doas grants one account, and %d steps", Grants, SudoersSteps),
		fmt.Sprintf("| %d wrappers round the command of a unit, and %d environment files", Wrappers, ConfigSources),
		fmt.Sprintf("| %d files that show one agent", AgentPaths),
		fmt.Sprintf("| %d KiB for one command", ShellLine/kib),
		fmt.Sprintf("| %d MiB for all that the YAML aliases of values over %d KiB", Aliased/mib, ShortAlias/kib),
	})
}
