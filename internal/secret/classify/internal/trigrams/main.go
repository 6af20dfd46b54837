// Trigrams prints the table by which package classify tells words from random letters.
// It counts the words in the comments and identifiers of Go's source (BSD licence), and
// in a list of English words, which is SCOWL as Debian's wamerican has it (a permissive licence).
//
//	go run ./internal/trigrams "$(go env GOROOT)/src" /usr/share/dict/american-english >trigrams.txt
package main

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"log"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Symbol 0 is the edge of a word, and the letters follow.
const symbols = 27

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: trigrams FOLDER WORDLIST")
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		log.Fatal("trigrams: ", err)
	}
}

func run(folder, wordList string) error {
	files, err := filesWithEachWord(folder)
	if err != nil {
		return err
	}
	list, err := os.ReadFile(wordList)
	if err != nil {
		return err
	}
	for _, line := range strings.Fields(string(list)) {
		if word.FindString(line) == line {
			files[strings.ToLower(line)]++
		}
	}
	_, err = os.Stdout.Write(table(files))
	return err
}

var word = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+\b`)

func filesWithEachWord(root string) (map[string]int, error) {
	files := map[string]int{}
	return files, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.Contains(path, "testdata") {
			return err
		}
		source, err := os.ReadFile(path)
		for w := range wordsOf(source) {
			files[w]++
		}
		return err
	})
}

// wordsOf leaves out string literals, which hold random test data.
func wordsOf(source []byte) map[string]bool {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, scanner.ScanComments)
	words := map[string]bool{}
	for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
		if kind == token.IDENT || kind == token.COMMENT {
			for _, w := range word.FindAllString(text, -1) {
				words[strings.ToLower(w)] = true
			}
		}
	}
	return words
}

type trigramCounts [symbols][symbols][symbols]float64

func count(files map[string]int) *trigramCounts {
	counts := new(trigramCounts)
	for _, w := range slices.Sorted(maps.Keys(files)) {
		weight, a, b := math.Sqrt(float64(files[w])), 0, 0 // or a few words would be all that it knows
		for _, letter := range w + "`" {
			c := int(letter - '`')
			counts[a][b][c] += weight
			a, b = b, c
		}
	}
	return counts
}

// withJoins adds what is counted when words are run together, as in a password.
func withJoins(counts trigramCounts) *trigramCounts {
	const joinsPerWord = 0.7
	joined, share := counts, joinsPerWord/sum(counts[0][0])
	for a := range symbols {
		for b := 1; b < symbols; b++ {
			for c := 1; c < symbols; c++ {
				joined[a][b][c] += share * counts[a][b][0] * counts[0][0][c]
				for d := range symbols {
					joined[b][c][d] += share * counts[a][b][0] * counts[0][c][d]
				}
			}
		}
	}
	return &joined
}

// table has a line for each two symbols, with the cost of each third in half bits, counted from "0".
func table(files map[string]int) (text []byte) {
	counts := withJoins(*count(files))
	for context := range symbols * symbols {
		for _, p := range smoothed(counts[context/symbols][context%symbols]) {
			text = append(text, '0'+byte(math.Round(-2*math.Log2(p))))
		}
		text = append(text, '\n')
	}
	return text
}

// smoothed turns counts into probabilities, and leaves a little for what has not been seen.
func smoothed(counts [symbols]float64) (p [symbols]float64) {
	const prior, unseen = 0.5, 0.02
	for i, n := range counts {
		p[i] = (1-unseen)*(n+prior)/(sum(counts)+symbols*prior) + unseen/symbols
	}
	return p
}

func sum(counts [symbols]float64) (total float64) {
	for _, n := range counts {
		total += n
	}
	return total
}
