package reports

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"html/template"
	"io"
	"strconv"
	"strings"

	"github.com/keysweep/keysweep/internal/gateway/logaudit"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/reports/internal/fleet"
)

// WriteAudit renders the result of "gateway audit" in one of the Formats. It is exported for that command, and may change with it.
func WriteAudit(w io.Writer, audit *logaudit.Result, format string, options TableOptions) error {
	switch format {
	case "table":
		return (&page{TableOptions: options}).auditTable(w, audit)
	case "json":
		return display.JSON(w, audit)
	case "markdown":
		return (&page{TableOptions: options}).auditMarkdown(w, audit)
	case "csv":
		return writeAuditCSV(w, audit)
	case "sarif":
		return writeAuditSARIF(w, audit)
	case "html":
		return writeAuditHTML(w, audit)
	}
	return fmt.Errorf("there is no format %q", format)
}

const listedAuditRows = 50

var auditCallTitles = []string{"Requester", "Agent", "Tool", "Approver", "Allowed", "Denied", "Failed", "Last"}

func auditCallCells(c logaudit.Calls) []string {
	return []string{
		cmp.Or(c.Requester, "-"), cmp.Or(c.Agent, logaudit.Unidentified), cmp.Or(c.Tool, "-"), cmp.Or(c.Approver, "-"),
		strconv.Itoa(c.Allowed), strconv.Itoa(c.Denied), strconv.Itoa(c.Failed), c.Last.UTC().Format(display.DateAndTime),
	}
}

func auditSummary(a *logaudit.Result) string {
	text := fmt.Sprintf("%s: %s and %s in %s of %s", a.Verdict, display.Count(len(a.Findings), "finding"), display.Count(len(a.Gaps), "gap"),
		display.Count(a.Coverage.Lines, "line"), display.Count(a.Coverage.Files, "file"))
	if a.To.IsZero() {
		return text
	}
	baseline := "no baseline"
	if a.BaselineFrom.Before(a.From) {
		baseline = "a baseline from " + a.BaselineFrom.UTC().Format(display.DateAndTime)
	}
	return fmt.Sprintf("%s, for %s to %s with %s", text, a.From.UTC().Format(display.DateAndTime), a.To.UTC().Format(display.DateAndTime), baseline)
}

// auditProblems has a label and a text for each finding and gap.
func auditProblems(a *logaudit.Result) (problems [][2]string) {
	for _, f := range a.Findings {
		problems = append(problems, [2]string{string(f.Kind), f.Text()})
	}
	for _, gap := range a.Gaps {
		problems = append(problems, [2]string{"gap", gap.Text()})
	}
	return problems
}

// someAuditRows returns the rows to list, and a sentence about the rest.
func someAuditRows[Row any](p *page, rows []Row) (listed []Row, rest string) {
	if listed = rows[:p.listed(len(rows), listedAuditRows)]; len(listed) < len(rows) {
		rest = fmt.Sprintf("And %d more; --all lists them.", len(rows)-len(listed))
	}
	return listed, rest
}

// auditTable ends with what is wrong, which a terminal then still shows.
func (p *page) auditTable(w io.Writer, a *logaudit.Result) error {
	if calls, rest := someAuditRows(p, a.Calls); len(calls) > 0 {
		var cells [][]string
		for _, c := range calls {
			row := auditCallCells(c)
			for i := range row {
				row[i] = display.Escape(row[i])
			}
			cells = append(cells, row)
		}
		lines, err := align(strings.Fields(strings.ToUpper(strings.Join(auditCallTitles, " "))), cells)
		if err != nil {
			return err
		}
		p.WriteString(p.paint(bold, lines[0]) + "\n" + strings.TrimSpace(strings.Join(lines[1:], "\n")+rest) + "\n\n")
	}
	problems, rest := someAuditRows(p, auditProblems(a))
	for _, problem := range problems {
		p.paragraph(fmt.Sprintf("%-15s", problem[0]), cmp.Or(map[string]string{"gap": yellow}[problem[0]], red), problem[1])
	}
	if rest != "" {
		p.paragraph("", plain, rest)
	}
	for _, note := range a.Notes {
		p.paragraph(fmt.Sprintf("%-15s", "note"), faint, note)
	}
	if len(problems)+len(a.Notes) > 0 {
		p.WriteString("\n")
	}
	p.paragraph("", map[inventory.Verdict]string{inventory.Clean: green, inventory.Findings: red, inventory.Incomplete: yellow}[a.Verdict], auditSummary(a))
	_, err := io.WriteString(w, p.String())
	return err
}

func (p *page) auditMarkdown(w io.Writer, a *logaudit.Result) error {
	lines := []string{"# Gateway audit on " + code(a.Host), "", prose(auditSummary(a)), ""}
	problems, rest := someAuditRows(p, auditProblems(a))
	for _, problem := range problems {
		lines = append(lines, "- **"+problem[0]+"** "+prose(problem[1]))
	}
	for _, note := range append([]string{rest}, a.Notes...) {
		if note != "" {
			lines = append(lines, "- "+prose(note))
		}
	}
	if calls, rest := someAuditRows(p, a.Calls); len(calls) > 0 {
		lines = append(lines, "", "## Who asked for what", "", tableRow(auditCallTitles...), strings.Repeat("|---", len(auditCallTitles))+"|")
		for _, c := range calls {
			const names = 4
			row := auditCallCells(c)
			for i := range names {
				row[i] = code(row[i])
			}
			lines = append(lines, tableRow(row...))
		}
		lines = append(lines, "", prose(rest))
	}
	_, err := io.WriteString(w, strings.TrimSpace(strings.Join(lines, "\n"))+"\n")
	return err
}

// Columns are only ever added at the end.
var auditColumns = strings.Fields("type host verdict requester agent tool approver count allowed denied failed since last path notes")

// writeAuditCSV has a line for the audit, and one for each finding, gap and row of calls.
func writeAuditCSV(w io.Writer, a *logaudit.Result) error {
	out := csv.NewWriter(w)
	_ = out.Write(auditColumns) // Error has it
	write := func(cells map[string]string) {
		cells["host"], cells["verdict"] = a.Host, string(a.Verdict)
		var line []string
		for _, column := range auditColumns {
			line = append(line, inert(cells[column]))
		}
		_ = out.Write(line)
	}
	number := strconv.Itoa
	write(map[string]string{"type": "audit", "count": number(a.Coverage.Lines), "since": stamp(a.From), "last": stamp(a.To), "notes": strings.Join(a.Notes, " ")})
	for _, f := range a.Findings {
		write(map[string]string{"type": string(f.Kind), "agent": f.Agent, "tool": f.Tool, "count": number(f.Count), "since": stamp(f.Since), "last": stamp(f.Last), "notes": f.Detail})
	}
	for _, gap := range a.Gaps {
		write(map[string]string{"type": "gap", "count": number(gap.Lines), "path": gap.Path, "notes": gap.Reason})
	}
	for _, c := range a.Calls {
		write(map[string]string{
			"type": "calls", "requester": c.Requester, "agent": c.Agent, "tool": c.Tool, "approver": c.Approver, "count": number(c.Allowed + c.Denied),
			"allowed": number(c.Allowed), "denied": number(c.Denied), "failed": number(c.Failed), "last": stamp(c.Last),
		})
	}
	out.Flush()
	return out.Error()
}

var auditRules = []sarifRule{
	{string(logaudit.NoDecision), "error", "A call ran that nothing had allowed"},
	{string(logaudit.RanTwice), "error", "A permit was used more than once"},
	{string(logaudit.UnknownAgent), "error", "A caller is in none of the inventories"},
	{string(logaudit.FailingTool), "error", "A tool keeps failing"},
	{string(logaudit.NeverRan), "error", "A call was allowed and did not run"},
	{string(logaudit.DenialRise), "error", "An agent is denied far more than in its baseline"},
	{string(logaudit.SilentAgent), "error", "An agent with keys that move has made no call"},
	{"gap", "warning", "A part of the logs could not be read or judged"},
}

func writeAuditSARIF(w io.Writer, a *logaudit.Result) error {
	out := startSARIF(w, auditRules, object{"verdict": a.Verdict})
	put := func(result sarifResult, path string, line int) {
		result.Locations = locate(&fleet.Host{Name: a.Host}, path, line)
		out.Put("", result)
	}
	for _, f := range a.Findings {
		put(newResult(string(f.Kind), a.Host, f.Text(), f.Agent, f.Tool), "", 0)
	}
	for _, gap := range a.Gaps {
		put(newResult("gap", a.Host, gap.Text(), gap.Code, gap.Path), gap.Path, gap.Line)
	}
	out.Close()
	out.Put("automationDetails", object{"id": "keysweep-gateway/" + display.Escape(a.Host) + "/"})
	return out.Finish()
}

const auditTemplate = `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{{.Policy}}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Gateway audit on {{text .Audit.Host}}</title>
<style>{{.Style}}</style>
</head>
<body>
<main>
<header class="{{text (print .Audit.Verdict)}}">
<h1>Gateway audit on {{text .Audit.Host}}</h1>
<p class="headline">{{text .Summary}}</p>
</header>
<ul class="lines">
{{- range .Problems}}
<li><b>{{index . 0}}</b> {{text (index . 1)}}</li>
{{- end}}
{{- range .Audit.Notes}}
<li class="soft">{{text .}}</li>
{{- end}}
</ul>
<h2>Who asked for what</h2>
<table class="rows calls">
<thead><tr>{{range .Titles}}<th scope="col">{{.}}</th>{{end}}</tr></thead>
{{- range .Audit.Calls}}
<tr>{{range $i, $cell := cells .}}<td data-label="{{index $.Titles $i}}">{{text $cell}}</td>{{end}}</tr>
{{- end}}
</table>
</main>
</body>
</html>
`

func writeAuditHTML(w io.Writer, a *logaudit.Result) error {
	parsed, err := template.New("audit").Funcs(template.FuncMap{"text": display.Escape, "cells": auditCallCells}).Parse(auditTemplate)
	if err != nil {
		return err
	}
	return parsed.Execute(w, object{
		"Policy": fmt.Sprintf("default-src 'none'; style-src %s; base-uri 'none'; form-action 'none'", source(pageStyle)), "Style": template.CSS(pageStyle),
		"Audit": a, "Summary": auditSummary(a), "Problems": auditProblems(a), "Titles": auditCallTitles,
	})
}
