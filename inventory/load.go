package inventory

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/rules"
)

const (
	maxFileSize = 4 << 20
	maxProblems = 20
)

// Load reads an inventory file, or every .yaml and .yml file under a folder. Its
// error names the file, the line and the fix of each problem, and quotes no value.
func Load(path string) (*Inventory, error) { return (&loader{trust: hostfs.CheckTrusted}).load(path) }

type loader struct {
	// trust refuses a file or folder that others can write.
	trust     func(name string) error
	undecided map[string][]int
	// edited has the files that are taken from memory, by name.
	edited map[string]string
}

func (l *loader) load(path string) (*Inventory, error) {
	names, err := l.filesOf(path)
	if names, err = l.withNewFiles(names, err); err != nil {
		return nil, err
	}
	l.undecided = map[string][]int{}
	inv := &declarations{path: path, undecided: l.undecided}
	var found problems
	digest := sha256.New()
	for _, name := range names {
		documents, err := l.readDocuments(name, digest, &found)
		if err != nil {
			return nil, err
		}
		for _, d := range documents {
			inv.merge(d, &found)
		}
	}
	inv.digest = hex.EncodeToString(digest.Sum(nil))
	// A misspelt field would also be reported as a missing one.
	if len(found) == 0 {
		inv.validate(&found)
	}
	if len(found) > maxProblems {
		found = append(found[:maxProblems], fmt.Errorf("and %d more problems", len(found)-maxProblems))
	}
	if err := errors.Join(found...); err != nil {
		return nil, err
	}
	return &Inventory{declared.SettingsFrom(inv.settings), *inv}, nil
}

// LoadRules reads the rules of an inventory, which needs to declare nothing else.
func LoadRules(path string) (custom []rules.Rule, err error) {
	inv, err := Load(path)
	if err != nil {
		return nil, err
	}
	if len(inv.parsed.Rules) == 0 {
		return nil, fmt.Errorf(`%q has no "rules" list`, path)
	}
	return inv.parsed.customRules(), nil
}

func (inv *declarations) customRules() (custom []rules.Rule) {
	for _, r := range inv.Rules {
		custom = append(custom, rules.Rule{Kind: r.Kind, Pattern: r.Pattern})
	}
	return custom
}

type problems []error

func (p *problems) add(at position, format string, args ...any) {
	*p = append(*p, fmt.Errorf("%s: %s", at, fmt.Sprintf(format, args...)))
}

func (p position) String() string { return fmt.Sprintf("%s:%d", p.file, p.line) }

func (l *loader) filesOf(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		return []string{path}, err
	}
	var names []string
	err = filepath.WalkDir(path+"/", func(name string, file fs.DirEntry, err error) error {
		hidden := name != path+"/" && strings.HasPrefix(file.Name(), ".")
		switch extension := strings.ToLower(filepath.Ext(name)); {
		case err != nil:
			return err
		case hidden && file.IsDir():
			return filepath.SkipDir
		case file.IsDir():
			return l.trust(name)
		case hidden, extension != ".yaml" && extension != ".yml":
		case file.Type().IsRegular() || file.Type() == fs.ModeSymlink:
			names = append(names, name)
		default:
			return fmt.Errorf("%q is not a file", name)
		}
		return nil
	})
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("%q %w", path, ErrNoFiles)
	}
	return names, err
}

// readDocuments leaves encodings and line ends to the YAML library.
func (l *loader) readDocuments(name string, digest io.Writer, found *problems) (documents []*document, err error) {
	file, err := l.open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.TeeReader(io.LimitReader(file, maxFileSize+1), digest))
	if err != nil {
		return nil, err
	}
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("%q is larger than %d MiB; split it into a folder of files", name, maxFileSize>>20)
	}
	l.undecided[name] = undecidedLines(data)
	for parser := yaml.NewDecoder(strings.NewReader(string(data))); ; {
		var top yaml.Node
		switch err := parser.Decode(&top); {
		case errors.Is(err, io.EOF) && len(documents) == 0:
			found.add(position{file: name, line: 1}, `the file is empty; start it with "version: %d"`, formatVersion)
			fallthrough
		case errors.Is(err, io.EOF):
			return documents, nil
		case err != nil:
			syntaxProblem(name, string(data), err, found)
			return nil, nil
		case !isNull(top.Content[0]):
			documents = append(documents, decodeDocument(name, top.Content[0], found))
		}
	}
}

var yamlError = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)

func syntaxProblem(name, text string, err error, found *problems) {
	at, cause := position{file: name, line: 1}, "it cannot be read"
	if parts := yamlError.FindStringSubmatch(err.Error()); parts != nil {
		line, _ := strconv.Atoi(parts[1])
		at.line, cause = max(line, 1), parts[2]
	}
	fix := `indent with spaces, close each bracket, and quote text that has ": " or starts with a symbol`
	if strings.Contains(cause, "anchor") { // the only message that quotes the file
		cause, fix = "a YAML alias has no anchor", `quote text that starts with "*"`
	} else if strings.Contains(cause, "UTF-") || strings.Contains(cause, "control characters") {
		fix = "save the file as UTF-8"
	}
	// What an editor, a chat or a web page leaves in pasted text cannot be seen there.
	for _, left := range []struct{ text, fix string }{{"\n\t", "replace its tabs with spaces"}, {"\n```", "remove the ``` lines"}, {"\u00a0", "replace its no-break spaces"}} {
		if strings.Contains("\n"+text, left.text) {
			fix = left.fix
		}
	}
	found.add(at, "not valid YAML, on this line or below it (%s); %s", cause, fix)
}

func (inv *declarations) merge(d *document, found *problems) {
	setOnce(&inv.Gateway, d.Gateway, "gateway", found)
	setOnce(&inv.Doppler, d.Doppler, "doppler", found)
	setOnce(&inv.Approval, d.Approval, "approval", found)
	setOnce(&inv.Issuers, d.Issuers, "issuers", found)
	inv.UndoTo, inv.Agents = slices.Concat(inv.UndoTo, d.UndoTo), slices.Concat(inv.Agents, d.Agents)
	inv.Skip = slices.Concat(inv.Skip, d.Skip)
	inv.Keys, inv.Ignore, inv.Rules = slices.Concat(inv.Keys, d.Keys), slices.Concat(inv.Ignore, d.Ignore), slices.Concat(inv.Rules, d.Rules)
}

func setOnce[T interface {
	comparable
	where() *position
}](setting *T, value T, name string, found *problems) {
	var unset T
	switch {
	case value == unset:
	case *setting == unset:
		*setting = value
	default:
		found.add(*value.where(), "%q is also set at %s; keep it in one file", name, (*setting).where())
	}
}

func (p *position) where() *position { return p }
