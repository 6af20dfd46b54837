package reports

import (
	"cmp"
	"net/url"
	"path"
	"path/filepath"

	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/reports/internal/fleet"
	"github.com/keysweep/keysweep/scan"
)

// GitHub's code scanning shows a result only if it has a file and a line, and takes another file for another alert.

var processFiles = map[scan.Source]string{scan.SourceEnv: "environ", scan.SourceArgv: "cmdline", scan.SourceMemory: "mem"}

// fileOf names a process by its unit or its program, as its id changes with each restart.
func fileOf(s scan.Sighting) string {
	if file := processFiles[s.Source]; file != "" {
		return "/proc/" + cmp.Or(s.Unit, s.Process, "process") + "/" + file
	}
	return s.Path
}

// locate puts what has no file at the inventory, where it is declared or accepted, and what has no line at the first.
func locate(host *fleet.Host, file string, line int) []object {
	if file == "" || file == "/" {
		if file, line = path.Join("machines", cmp.Or(host.Name, "gateway")), 0; host.Report != nil {
			file = cmp.Or(host.Report.Inventory, file)
		}
	}
	address := url.URL{Path: filepath.ToSlash(filepath.Clean(file))}
	if path.IsAbs(address.Path) {
		address.Scheme = "file"
	}
	location := object{"physicalLocation": object{"artifactLocation": object{"uri": address.String()}, "region": object{"startLine": max(line, 1)}}}
	if host.Name != "" {
		location["logicalLocations"] = []object{{"name": display.Escape(host.Name), "kind": "resource"}}
	}
	return []object{location}
}
