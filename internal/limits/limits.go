// Package limits bounds what a sweep spends on input that the audited user
// writes. docs/reference/limits.md has those that an operator may reach, and a test holds it to these numbers.
package limits

// Parsing.
//
// JSON is read as a stream, at any size. Past ParseSize, TreeSize or ParsedValues, a file of another
// format is searched as text, which misses a weak password and follows no pointer. That is a gap,
// unless the file is a log, a transcript or a sample, or only its first line makes it a config.
// Of an installer, only the script before its binary payload counts.
//
// A command longer than ShellLine is only split into words, aliases past Aliased are not followed,
// and a JSON string longer than ParseSize is only searched as text. The file then counts as too
// large. Past Nesting or CommentsInARow the file is searched as text, and is a gap unless it is
// test data or an example. Text past NestedDocuments is searched as text, and is a gap unless it is in prose.
// Past TableDefinition or Schema, values are searched without their column names, with a gap.
// Of a named value longer than ValueSize in free text, only the first ValueSize bytes are listed.
const (
	// ParseSize is the size of the largest file that is parsed whole, or edited so.
	ParseSize = 16 << 20
	// TreeSize is for shell and binary plists, whose parsers need hundreds of bytes for each that they read.
	TreeSize = 4 << 20
	// JSONWindow is about the memory of the largest object or list that is read as one tree.
	// It is well above the size of any Kubernetes Secret or command.
	JSONWindow = 4 << 20
	// ShellLine is for a command that is parsed by itself, as in a crontab or a dotenv file.
	ShellLine = 64 << 10
	// ParsedValues is how many words a file that is parsed whole may have, and how many values JSON that is edited.
	// YAML takes twice the memory for each. With these limits, no parse takes much more than 1 GiB.
	ParsedValues = 2_000_000
	YAMLValues   = 1_000_000
	// StrictTOML is the size up to which an edit is also checked for repeated keys, which takes quadratic time.
	StrictTOML = 1 << 20
	Nesting    = 200
	// NestedDocuments is how deep JSON or a script within a value is still parsed.
	NestedDocuments = 6
	// YAML aliases of values longer than ShortAlias share Aliased bytes in each file.
	ShortAlias = 1 << 10
	Aliased    = 4 << 20
	// CommentsInARow is for shell, whose parser takes a frame of the stack for each.
	CommentsInARow = 20_000
	// LooseLine is the longest line in which a value without quotes is looked for past a file's syntax error.
	LooseLine = 4 << 10
	// The names of a database's columns are taken from definitions of up to TableDefinition bytes, and Schema in all.
	TableDefinition = 256 << 10
	Schema          = 4 << 20
	// A file of more than LargeParse can take a lot of memory, so only one is parsed at a time.
	LargeParse = 128 << 10
	// NameSize is for the name of a field, and FieldSize for all that lead to it.
	NameSize  = 256
	FieldSize = 1 << 10
	// ValueSize is the length past which a value that only its name tells is a document.
	ValueSize = 8 << 10
	// KeySize is for a token or a private key, which its shape tells.
	KeySize = 24 << 10
)

// Decoding and unpacking.
//
// Passing any of these makes a gap, except that a zlib stream of binary data does not.
// What came out of an archive before the limit is still searched.
const (
	// Encodings is how many layers of base64 and percent-encoding are undone.
	Encodings = 8
	// Decoded is how many times its own size a text may give, in all its layers.
	Decoded = 48
	// A zlib stream within base64 may grow to the smaller of these.
	Inflation = 32
	Inflated  = 1 << 20

	ArchiveDepth = 8
	// Any archive may grow by Expansion. Those that grow more share Unpacked bytes in each pass.
	// A log of lines that repeat shrinks some thousand times.
	Expansion = 4000
	Unpacked  = 1 << 30
	// Window is how far back zstd or xz may refer. The zstd program refuses more too, unless it is told otherwise.
	Window = 128 << 20
	// UnpackMemory is for the windows, git objects and packs within other layers that one file has in memory at once.
	// Only LargeUnpacks files at a time may have more than LargeUnpack.
	UnpackMemory = 512 << 20
	LargeUnpack  = 48 << 20
	LargeUnpacks = 2
	// A database within an archive is read by its rows up to PackedDatabase. A larger one is searched as text, with no gap.
	PackedDatabase = 32 << 20
)

// Findings.
//
// Places past Locations are only counted. Passing any other limit here makes a gap. Past Findings,
// the sources that hold the most give way. Past Compared, the rest of that text is not searched
// for copies. Past Gaps, one more gap stands for all the rest.
const (
	// Locations is how many places of one value are listed for one source.
	Locations = 20
	// Values is how many different values the rules may find in one source, and Copies how many that were found elsewhere.
	Values = 1000
	Copies = 10_000
	// Compared is how many times its own size a text may have compared with values that were found elsewhere.
	// Those that need more share ComparedInSweep bytes in each pass.
	Compared        = 1024
	ComparedInSweep = 16 << 30
	// Findings is how many places are listed: once for configs, logins and processes, and once for all other files.
	Findings = 50_000
	// Each declared or removed key has room of its own, in one source and in a sweep.
	ReserveInSource = 100
	ReserveInSweep  = 1000
	Gaps            = 10_000
)

// The walk.
//
// Passing a limit here makes a gap, and past Owners a key is also listed with only some of its
// owners. WorkdirDepth and SmallFile only leave a file to the walk of the whole disk,
// and what is past MediaSize is counted as skipped. QuickExtras leaves the rest to the next full sweep.
const (
	// FolderDepth keeps the open folders of a walk well under the limit on descriptors.
	FolderDepth = 200
	// PathSize is that of the longest path that the kernel takes.
	PathSize = 4096
	// Pointers is for one source, and Targets for the links and pointers of a sweep.
	Pointers = 1000
	Targets  = 200_000
	// PointersInFolders is for one source's relative paths, each from each of the folders that it changes to, and PathsInFolders for their bytes.
	PointersInFolders = 10_000
	PathsInFolders    = 1 << 20
	// Owners is how many units, accounts and pointers may lead to any file. Those that have more share OwnersInSweep.
	Owners        = 50
	OwnersInSweep = 1_000_000
	// GlobMatches is for each step of a pattern. GlobCommas is for a step with several braces, whose cost multiplies.
	GlobMatches = 50_000
	GlobCommas  = 10
	// A working folder is read to WorkdirDepth: its configs, and its other files of up to SmallFile.
	// That size is also for a file that a pointer names and that may be a program or data.
	WorkdirDepth = 3
	SmallFile    = 1 << 20
	// QuickExtras is how many of those other files a look at changes reads.
	QuickExtras = 5000
	// MediaSize is the size up to which a file is read whatever it seems to be.
	MediaSize = 1 << 20
	// AccountFile is for /etc/passwd and /etc/group.
	AccountFile = 64 << 20
	// CopiedProcFile is for a file of a process in an image's proc folder.
	CopiedProcFile = 16 << 20
)

// The index.
//
// Each unchanged file is due to be read afresh once a day. A sweep reads up to RefreshedFiles and
// RefreshedBytes of those, and leaves the rest to the next. After TrustedDays a file is read whatever that costs.
const (
	RefreshedFiles = 50_000
	RefreshedBytes = 2 << 30
	TrustedDays    = 7
)

// Doppler's caches, which choose their own cost of key derivation.
//
// A cache that these limits keep shut is a gap. If it ran out of guesses or clues, it is also
// listed as sealed. Each cache counts against CacheBytes with 16 KiB more than its size.
const (
	// Rounds is four times what Doppler uses.
	Rounds = 2_000_000
	// A guess costs about a tenth of a second at the usual round count.
	GuessesPerCache = 48
	GuessesPerSweep = 400
	// Clues is how many tokens, passphrases, projects and configs go into guesses, of each.
	Clues = 64
	// Combinations is how many passphrases are made of those.
	Combinations = 20_000
	CacheBytes   = 64 << 20
)

// Agents.
//
// Passing a limit here makes a gap. Files past AgentPaths are only left off the list, unless the
// agent is stopped: then each is a gap, because "ignore" goes by that list.
const (
	Homes = 10_000
	// AccountConfig is the bytes that one account's configs may take, so that it cannot crowd out another's.
	AccountConfig = 128 << 20
	// Servers counts one that is set up for many projects once for each.
	Servers = 2000
	// Listed is how many entries are read of a folder of units, of drop-ins or of Node versions.
	Listed = 1000
	// BotFolders is how many folders with a dotenv file are searched for stopped bots, to BotDepth under each home, /opt and /srv.
	BotDepth   = 2
	BotFolders = 20_000
	// ConfigSources bounds the values of one flag, the folders above a working one, and the environment files of a unit.
	ConfigSources = 32
	// Launches bounds the processes of one agent whose configs are read.
	Launches = 100
	// Wrappers is how many programs, such as sudo and sh -c, may come before what a unit starts.
	Wrappers = 8
	// AgentPaths is how many of the files that show an agent are listed.
	AgentPaths = 50
)

// Their access.
const (
	// AccessRows is for each kind, so that a flood of one hides no other. AccessLookups is for one account, and AccessSettings for one file.
	AccessRows     = 200
	AccessLookups  = 50_000
	AccessSettings = 500_000
	// AccessBytes is for all that is read in each of an agent's AccessViews mount namespaces, and in the machine's own.
	AccessBytes = 64 << 20
	AccessViews = 64
	// AccessListed is for the entries of one folder. AccessDepth is for the folders of a path, whose rights are checked one by one.
	AccessListed = 200_000
	AccessDepth  = 64
	// IncludeDepth is for the configs of git and SSH. GitFiles counts a config with all that it includes.
	IncludeDepth = 16
	GitFiles     = 200
	SudoersDepth = 128
	SudoersFiles = 10_000
	SudoersSize  = 4 << 20
	// Grants bounds the comparison of each grant of sudo or doas with all later ones.
	Grants = 2000
	// SudoersSteps bounds the work on aliases, which can name each other many times over.
	SudoersSteps = 1 << 20
)

// Overlap is how many bytes on each side a piece of a long text needs for
// every match that starts in the piece to be found whole.
const Overlap = KeySize + 8<<10
