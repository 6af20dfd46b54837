package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	licenceName = regexp.MustCompile(`(?i)^((un)?licen[cs]e|copying)([-._]|$)`)
	// These go with a licence, and are none by themselves.
	noticeName = regexp.MustCompile(`(?i)^(notice|patents|copyright|attrib)(\.(md|txt))?$`)
)

// The MPL asks that those who get a binary are told where its source is.
const preamble = `Third-party licences

keysweep's binaries contain the software below, unchanged. Some of it is only in
those of one system. "go mod download MODULE@VERSION" fetches a module's source.
The rules for most token shapes, and for asking vendors whether a key is live, are
those of github.com/betterleaks/betterleaks.

`

func render(components []component) (string, error) {
	var index, texts strings.Builder
	rule := strings.Repeat("=", 80)
	for _, c := range components {
		names, err := c.legalFiles()
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&index, "  %s %s\n", c.name, c.version)
		for _, name := range names {
			text, err := os.ReadFile(filepath.Join(c.dir, name))
			if err != nil {
				return "", err
			}
			fmt.Fprintf(&texts, "\n%s\n%s %s: %s\n%s\n\n%s\n", rule, c.name, c.version, name, rule, strings.TrimRight(string(text), "\r\n"))
		}
	}
	return preamble + index.String() + texts.String(), nil
}

// legalFiles looks in each linked package and the folders above it: code that a
// module has copied from elsewhere keeps its own licence beside it.
func (c component) legalFiles() ([]string, error) {
	folders := map[string]bool{".": true}
	for _, dir := range c.packages {
		folder, err := filepath.Rel(c.dir, dir)
		if err != nil || !filepath.IsLocal(folder) {
			return nil, fmt.Errorf("%s: the package in %q is outside %q", c.name, dir, c.dir)
		}
		for ; !folders[folder]; folder = filepath.Dir(folder) {
			folders[folder] = true
		}
	}
	var names []string
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		entries, err := os.ReadDir(filepath.Join(c.dir, folder))
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if name := entry.Name(); !entry.IsDir() && filepath.Ext(name) != ".go" && (licenceName.MatchString(name) || noticeName.MatchString(name)) {
				names = append(names, filepath.Join(folder, name))
			}
		}
	}
	if !slices.ContainsFunc(names, func(name string) bool { return filepath.Dir(name) == "." && licenceName.MatchString(name) }) {
		return nil, fmt.Errorf("%s %s has no licence file in %q", c.name, c.version, c.dir)
	}
	return names, nil
}
