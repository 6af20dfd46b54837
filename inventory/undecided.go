package inventory

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/keysweep/keysweep/internal/declared"
)

// This file finds the points of a draft that nobody has settled.

var (
	numberedMark = regexp.MustCompile(`DECIDE_line_(\d+)_`)
	lineEnd      = regexp.MustCompile(`\r\n?|\n`)
)

// undecidedLines returns the lines that have a comment which starts with DECIDE.
// It numbers each mark and parses the result: one that turns up in a string was no comment.
func undecidedLines(data []byte) (open []int) {
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	lines := lineEnd.Split(string(data), -1)
	marksOn := map[int]int{}
	for i, line := range lines {
		if marks := len(declared.DecisionMark.FindAllString(line, -1)); marks > 0 {
			lines[i] = declared.DecisionMark.ReplaceAllString(line, fmt.Sprintf("${1}_line_%d_", i+1))
			open, marksOn[i+1] = append(open, i+1), marks
		}
	}
	for parser := yaml.NewDecoder(strings.NewReader(strings.Join(lines, "\n"))); len(open) > 0; {
		var top yaml.Node
		if parser.Decode(&top) != nil {
			break
		}
		discountStrings(&top, marksOn)
	}
	return slices.DeleteFunc(open, func(line int) bool { return marksOn[line] <= 0 })
}

func discountStrings(node *yaml.Node, marksOn map[int]int) {
	for _, mark := range numberedMark.FindAllStringSubmatch(node.Value, -1) {
		line, _ := strconv.Atoi(mark[1])
		marksOn[line]--
	}
	for _, child := range node.Content {
		discountStrings(child, marksOn)
	}
}
