package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/scan"
)

// place words one sighting. The field is left out where it only repeats the
// key's name, and that name has been shown whole.
func place(s scan.Sighting, name string, nameShown bool) string {
	where := s.Path
	if s.Line > 0 {
		where += fmt.Sprintf(":%d", s.Line)
	}
	switch s.Source {
	case scan.SourceEnv:
		where = "environment of"
	case scan.SourceArgv:
		where = "command line of"
	case scan.SourceMemory:
		where = "memory of"
	case scan.SourceOpenFile:
		where += ", deleted and held open by"
	default:
		if s.PID != 0 {
			where += ", as seen by"
		}
	}
	if s.PID != 0 {
		where += fmt.Sprintf(" pid %d %s", s.PID, s.Process)
	}
	if !strings.Contains(s.Field, s.Member) {
		where += "  " + s.Member
	}
	if field := cmp.Or(s.Field, s.Name); field != "" && (field != name || !nameShown) {
		where += "  " + field
	}
	if remarks := remarksOn(s); len(remarks) > 0 {
		where += "  (" + strings.Join(remarks, ", ") + ")"
	}
	return where
}

func remarksOn(s scan.Sighting) (remarks []string) {
	if s.Role == places.Login || s.Role == places.Cache {
		remarks = append(remarks, strings.TrimSpace(s.Tool+" "+s.Role))
	} else if s.Role != places.Config && s.Role != places.Other {
		remarks = append(remarks, s.Role)
	}
	if remarks = append(remarks, s.Doppler, s.Packing); !strings.Contains(s.Packing, s.Encoding) {
		remarks = append(remarks, s.Encoding)
	}
	if s.PID != 0 {
		remarks = append(remarks, "user "+s.User, s.Unit)
		if !s.Started.IsZero() {
			remarks = append(remarks, "since "+s.Started.UTC().Format(display.DateAndTime))
		}
		if s.Supervisor != "" {
			remarks = append(remarks, "under "+s.Supervisor)
		}
	}
	return slices.DeleteFunc(remarks, func(remark string) bool { return remark == "" })
}
