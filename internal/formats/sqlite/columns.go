package sqlite

import (
	"slices"
	"strings"
)

// storedColumns returns the columns of a CREATE TABLE or CREATE INDEX statement
// in the order in which records hold them.
func storedColumns(sql string) []string {
	tokens := tokenize(sql)
	open := slices.IndexFunc(tokens, func(t token) bool { return t.is("(") })
	if open < 0 {
		return nil
	}
	definitions, options := splitList(tokens[open:])
	if find(tokens[:open], "index") >= 0 {
		return indexedColumns(definitions)
	}
	var columns, primaryKey []string
	for _, d := range definitions {
		key := find(d, "primary", "key")
		switch {
		case isConstraint(d[0]):
			if key >= 0 {
				list, _ := splitList(d[key+2:])
				primaryKey = indexedColumns(list)
			}
		case find(d, "as", "(") < 0 || find(d[1:], "stored") >= 0: // else it is computed on reading
			columns = append(columns, asName(d[0].text))
			if key >= 0 {
				primaryKey = []string{asName(d[0].text)}
			}
		}
	}
	if find(options, "without", "rowid") >= 0 {
		return keyFirst(columns, primaryKey)
	}
	return columns
}

func isConstraint(first token) bool {
	return slices.ContainsFunc([]string{"constraint", "primary", "unique", "check", "foreign"}, first.is)
}

// indexedColumns returns the names in an index's list, and "" for expressions.
func indexedColumns(list [][]token) []string {
	names := make([]string, len(list))
	for i, d := range list {
		if len(d) == 1 || d[1].is("collate") || d[1].is("asc") || d[1].is("desc") {
			names[i] = asName(d[0].text)
		}
	}
	return names
}

// keyFirst orders columns as a WITHOUT ROWID table stores them.
func keyFirst(columns, primaryKey []string) []string {
	unplaced := map[string]string{}
	for _, name := range columns {
		unplaced[strings.ToLower(name)] = name
	}
	var ordered []string
	for _, name := range slices.Concat(primaryKey, columns) {
		if declared, ok := unplaced[strings.ToLower(name)]; ok {
			ordered = append(ordered, declared)
			delete(unplaced, strings.ToLower(name))
		}
	}
	return ordered
}

// splitList returns the items, none empty, of the parenthesised list that
// tokens starts with, and what follows it.
func splitList(tokens []token) (items [][]token, rest []token) {
	depth, start := 0, 1
	for i, t := range tokens {
		depth += t.nesting()
		if depth > 0 && (depth > 1 || !t.is(",")) {
			continue
		}
		if i > start {
			items = append(items, tokens[start:i])
		}
		if start = i + 1; depth <= 0 {
			return items, tokens[start:]
		}
	}
	return items, nil
}

// find returns where words follow each other outside parentheses, or -1.
func find(tokens []token, words ...string) int {
	depth := 0
	for i := 0; i+len(words) <= len(tokens); i++ {
		if depth == 0 && slices.EqualFunc(tokens[i:i+len(words)], words, token.is) {
			return i
		}
		depth += tokens[i].nesting()
	}
	return -1
}
