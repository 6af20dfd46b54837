package procs

import (
	"strconv"
	"strings"
)

// The fields of /proc/PID/stat, numbered as in proc(5).
const (
	parentField           = 4
	startField            = 22
	residentField         = 24
	environmentStartField = 50
	environmentEndField   = 51
)

// parseStat gives zero for a field that the text lacks.
func parseStat(text string) (name string, field func(number int) uint64) {
	const firstAfterName = 3
	var fields []string
	// The name may hold any byte, brackets too.
	if open, shut := strings.IndexByte(text, '('), strings.LastIndexByte(text, ')'); open >= 0 && shut > open {
		name, fields = text[open+1:shut], strings.Fields(text[shut+1:])
	}
	return name, func(number int) (n uint64) {
		if number-firstAfterName < len(fields) {
			n, _ = strconv.ParseUint(fields[number-firstAfterName], 10, 64)
		}
		return n
	}
}
