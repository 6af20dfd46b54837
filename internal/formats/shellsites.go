package formats

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/keysweep/keysweep/internal/text/origin"
)

// This file says what goes with a shell assignment.

func (s script) span(n syntax.Node) origin.Span {
	end := min(int(n.End().Offset()), len(s.text.String))
	if !n.End().IsValid() { // the parser has made up for its end
		end = len(s.text.String)
	}
	return origin.Span{Start: min(int(n.Pos().Offset()), end), End: end}
}

// assignmentSite takes the nodes that lead to a, outermost first.
func (s script) assignmentSite(a *syntax.Assign, ancestors []syntax.Node) Site {
	if ancestors == nil {
		return Site{}
	}
	site := Site{At: s.span(a.Value)}
	stmt, _ := ancestors[len(ancestors)-2].(*syntax.Stmt)
	var all []*syntax.Assign
	var next syntax.Node
	switch command := ancestors[len(ancestors)-1].(type) {
	case *syntax.CallExpr:
		if all = command.Assigns; len(command.Args) > 0 {
			next = command.Args[0]
		}
	case *syntax.DeclClause:
		// Left with options alone, "export" would print every variable.
		for all = command.Args; isOption(all[0]) && all[0] != a; {
			all = all[1:]
		}
	}
	i, found := slices.BinarySearchFunc(all, a, func(x, y *syntax.Assign) int { return int(x.Pos().Offset()) - int(y.Pos().Offset()) })
	if stmt == nil || !found || slices.ContainsFunc(ancestors[:len(ancestors)-1], isBlock) {
		return site
	}
	if i+1 < len(all) {
		next = all[i+1]
	}
	site.Item, site.cut = s.span(a), exact
	switch {
	case next == nil && i == 0 && canVanish(stmt, ancestors[len(ancestors)-3]):
		site.Item, site.cut = s.span(stmt), statement
	case next == nil && i == 0:
		site.Item, site.cut = s.span(stmt.Cmd), toNoOp
	case next != nil && s.onlySpace(site.Item.End, s.span(next).Start):
		site.Item.End = s.span(next).Start
	case next == nil && s.onlySpace(s.span(all[i-1]).End, site.Item.Start):
		site.Item.Start = s.span(all[i-1]).End
	}
	return site
}

func isOption(a *syntax.Assign) bool {
	return a.Name == nil && a.Value != nil && strings.IndexAny(a.Value.Lit(), "-+") == 0
}

// onlySpace is false where a redirection stands between two words.
func (s script) onlySpace(start, end int) bool {
	return start <= end && strings.Trim(s.text.String[start:end], blanks+`\`) == ""
}

// isBlock is for what runs its statements at other times, or depends on having some.
func isBlock(n syntax.Node) bool {
	switch n.(type) {
	case *syntax.File, *syntax.Stmt, *syntax.BinaryCmd:
		return false
	}
	return true
}

// canVanish reports whether a script means the same without stmt.
func canVanish(stmt *syntax.Stmt, holder syntax.Node) bool {
	file, _ := holder.(*syntax.File)
	if file == nil || stmt.Negated || len(stmt.Redirs) > 0 {
		return false
	}
	last := len(file.Stmts) - 1
	if last == 0 || file.Stmts[last] != stmt {
		return true
	}
	// The last statement gives the exit status, and "test && act" often fails.
	_, afterChain := file.Stmts[last-1].Cmd.(*syntax.BinaryCmd)
	return !afterChain
}
