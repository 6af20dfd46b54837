// Package gapcode lists the reasons why something was not read, as the fixed
// words that a report has in a gap's "code". Code decides by these, and never
// by a gap's reason, which is for a person. A code keeps its meaning for good.
package gapcode

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
)

// The codes. The manual lists them, and a test holds it to All.
const (
	PermissionDenied = "permission-denied"
	Unreadable       = "unreadable"
	ProcessesHidden  = "processes-hidden"
	NetworkMount     = "network-mount"
	Unsupported      = "unsupported"
	Encrypted        = "encrypted"
	Damaged          = "damaged"
	// NotParsed is for a file that was searched as text, so it can hide no long, random value that is looked for.
	NotParsed      = "not-parsed"
	Limit          = "limit"
	UnknownAccount = "unknown-account"
	Timeout        = "timeout"
	Interrupted    = "interrupted"
	InternalError  = "internal-error"
)

// All lists the codes.
var All = []string{
	PermissionDenied, Unreadable, ProcessesHidden, NetworkMount, Unsupported, Encrypted, Damaged,
	NotParsed, Limit, UnknownAccount, Timeout, Interrupted, InternalError,
}

type codedError struct {
	error
	code string
}

func (e *codedError) Unwrap() error { return e.error }

// Errorf is fmt.Errorf for an error that becomes a gap with this code.
func Errorf(code, format string, args ...any) error {
	return &codedError{fmt.Errorf(format, args...), code}
}

// Of returns the code of the gap that err leaves.
func Of(err error) string {
	switch coded, hasCode := errors.AsType[*codedError](err); {
	case hasCode:
		return coded.code
	case errors.Is(err, fs.ErrPermission):
		return PermissionDenied
	case errors.Is(err, context.DeadlineExceeded):
		return Timeout
	case errors.Is(err, context.Canceled):
		return Interrupted
	}
	return Unreadable
}

// HowToAccept names no path of the machine's, which as a pattern could take in more than it seems to.
const HowToAccept = `To accept a gap and still report any key there, add to the inventory's "ignore": {path: PATH, only: gaps, reason: WHY}`
