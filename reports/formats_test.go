package reports

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
	"pgregory.net/rapid"

	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/property"
	"github.com/keysweep/keysweep/inventory"
)

func TestTheSampleFleetInEachTextFormat(t *testing.T) {
	f := sampleFleet(t)
	for format, suffix := range map[string]string{"table": "txt", "markdown": "md", "csv": "csv"} {
		name, got := "testdata/fleet."+suffix, render(t, f, format)
		if *update {
			must(t, os.WriteFile(name, []byte(got), 0o644))
		}
		if want, _ := os.ReadFile(name); got != string(want) {
			t.Errorf("differs from %s:\n%s", name, got)
		}
	}
}

// fleet-1.json is a saved merged report. Each later release must read it whole.
func TestASavedFleetKeepsEveryField(t *testing.T) {
	const name = "testdata/fleet-1.json"
	f, err := Load([]string{name}, LoadOptions{Now: sampleFleet(t).merged.Made})
	must(t, err)
	data, err := os.ReadFile(name)
	must(t, err)
	var saved any
	must(t, json.Unmarshal(data, &saved))
	if again := render(t, f, "json"); !fixture.KeepsAll(json.RawMessage(again), saved) {
		t.Errorf("a field was lost:\n%s", again)
	}
}

func TestNoFormatHasAControlCharacter(t *testing.T) {
	for _, hostile := range hostileTexts {
		f := hostileFleet(t, hostile)
		for _, format := range Formats() {
			out := render(t, f, format)
			if strings.ContainsFunc(out, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
				t.Errorf("%s of %q has one", format, hostile)
			}
			if (format == "json" || format == "sarif") && !json.Valid([]byte(out)) {
				t.Errorf("%s of %q is no JSON", format, hostile)
			}
		}
	}
}

var forgeMarkup = regexp.MustCompile(`[@#$]|:\w+:`)

// markdownShape lists the elements of a document but for its text, and the text that a forge would act on.
func markdownShape(document string) (shape []string) {
	source := []byte(document)
	root := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		switch node := node.(type) {
		case *ast.CodeSpan:
			return ast.WalkSkipChildren, nil
		case *ast.Text:
			shape = append(shape, forgeMarkup.FindAllString(string(node.Value(source)), -1)...)
		case *ast.RawHTML:
			if tag := string(node.Segments.Value(source)); tag != "<br>" {
				shape = append(shape, tag)
			}
		default:
			if entering && node.Kind() != ast.KindEmphasis {
				shape = append(shape, node.Kind().String())
			}
		}
		return ast.WalkContinue, nil
	})
	return shape
}

func TestMarkdownHasTheSameShapeWhateverTheNames(t *testing.T) {
	want := markdownShape(render(t, hostileFleet(t, "plain"), "markdown"))
	for _, hostile := range hostileTexts {
		if document := render(t, hostileFleet(t, hostile), "markdown"); !slices.Equal(markdownShape(document), want) {
			t.Errorf("with %q:\n%s", hostile, document)
		}
	}
}

func TestAnyTextStaysInItsMarkdownCell(t *testing.T) {
	pieces := rapid.SampledFrom(strings.Split("` | \\ * _ [ ] ( ) < > ! # @ : ~ & ; , . - 1 a www. http:// \n", " "))
	property.Check(t, func(t *rapid.T) {
		hostile := strings.Join(rapid.SliceOfN(rapid.OneOf(pieces, rapid.Just(" ")), 1, 12).Draw(t, "pieces"), "")
		document := fmt.Sprintf("| a | b | c |\n|---|---|---|\n%s\n\n- %s\n", tableRow(prose(hostile), code(hostile), "end"), prose(hostile+" x"))
		var page strings.Builder
		if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(document), &page); err != nil {
			t.Fatal(err)
		}
		// Twenty-two tags are the table's, and four the list's.
		bare := strings.NewReplacer("<code>", "", "</code>", "").Replace(page.String())
		if !strings.Contains(bare, "<td>end</td>") || strings.Count(bare, "<") != 22+4 {
			t.Fatalf("%s\n%s", document, page.String())
		}
	})
}

func TestNoCSVCellIsAFormula(t *testing.T) {
	plain := strings.Count(render(t, hostileFleet(t, "plain"), "csv"), "\n")
	for _, hostile := range append(hostileTexts, strings.Repeat("x", 40000)) {
		document := render(t, hostileFleet(t, hostile), "csv")
		lines, err := csv.NewReader(strings.NewReader(document)).ReadAll()
		if err != nil || len(lines) != plain || strings.Count(document, "\n") != plain {
			t.Fatalf("%d lines, want %d: %v", len(lines), plain, err)
		}
		for _, cell := range slices.Concat(lines...) {
			for part := range strings.SplitSeq(cell, ";") {
				if strings.IndexAny(strings.TrimLeft(part, ` "`), "=+-@＝") == 0 || len(cell) > 32767 {
					t.Errorf("with %.80q: %.80q", hostile, cell)
				}
			}
		}
	}
}

func TestSARIFOfAFleetWithOnlyGapsIsNotEmpty(t *testing.T) {
	f, err := Load([]string{saveAll(t, migrated(t, "here", "bot"))}, LoadOptions{Hosts: []string{"here", "[away](x)"}})
	must(t, err)
	var log struct {
		Runs []struct{ Results []sarifResult }
	}
	must(t, json.Unmarshal([]byte(render(t, f, "sarif")), &log))
	if results := log.Runs[0].Results; len(results) != 1 || results[0].RuleID != "missing-report" || !strings.HasPrefix(results[0].Message["text"], `\[away\](x)`) {
		t.Errorf("%+v", results)
	}
}

func TestWhatAVerdictDoesNotRestOnIsSaid(t *testing.T) {
	dirty, _ := version1(t)
	dirty.Host, dirty.Started = "here", dirty.Started.Add(-time.Hour)
	for name, test := range map[string]struct {
		edit    func(*inventory.Report)
		others  []*inventory.Report
		want    string
		formats string
	}{
		"findings taken out": {func(r *inventory.Report) { r.Verdict = inventory.Findings }, nil, "what it lists does not", "table markdown html csv sarif"},
		"an empty root":      {func(r *inventory.Report) { r.Coverage.Root, r.Coverage.Files = "/mnt", 0 }, nil, "without reading a file", "table markdown html csv"},
		"one agent":          {func(r *inventory.Report) { r.Agent = "bot" }, nil, "only for agent bot", "table markdown html csv"},
		"a kept key with another value": {func(r *inventory.Report) {
			r.Keys[len(r.Keys)-1].Action, r.Keys[len(r.Keys)-1].Status = "keep", inventory.Mismatched
		}, nil, "but it is mismatched", "html"},
		"a namesake": {func(*inventory.Report) {}, []*inventory.Report{dirty}, "was replaced by a later one", "table markdown html"},
	} {
		report := migrated(t, "here", "bot")
		test.edit(report)
		f, err := Load([]string{saveAll(t, append(test.others, report)...)}, LoadOptions{Now: report.Started})
		must(t, err)
		for format := range strings.FieldsSeq(test.formats) {
			if !strings.Contains(render(t, f, format), test.want) {
				t.Errorf("%s: the %s does not say %q", name, format, test.want)
			}
		}
	}
}

// BenchmarkFleet reads, merges and writes the reports of 2,000 machines.
func BenchmarkFleet(b *testing.B) {
	dir := largeFleet(b, 2000)
	for _, format := range Formats() {
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				f, err := Load([]string{dir}, LoadOptions{})
				must(b, err)
				must(b, f.Write(io.Discard, format, TableOptions{}))
			}
		})
	}
}
