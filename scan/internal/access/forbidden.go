package access

import (
	"path"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/hostfs"
)

// usualPath ends in the folders that distributions' stock profiles add.
const usualPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/snap/bin:/opt/homebrew/bin:~/.local/bin:~/bin"

func (s scope) findForbidden(programs []string) {
	if len(programs) == 0 {
		return
	}
	dirs, where := s.searchPath()
	for _, program := range programs {
		if path.IsAbs(program) {
			if s.first("program", program) && s.mayRun(program) {
				s.add(declared.AccessForbiddenProgram, program, 0, "may run "+path.Base(program))
			}
			continue
		}
		for _, dir := range dirs {
			if name := under(dir, program); s.first("program in", name) && s.mayRun(name) {
				// /bin is often /usr/bin. The program's own link is kept, as its target changes with each version.
				resolved, _, _ := s.stat(dir)
				s.add(declared.AccessForbiddenProgram, path.Join(resolved, program), 0, "may run "+program+", which is on "+where)
			}
		}
	}
}

// searchPath gives the system's PATH only if no process has one.
func (s scope) searchPath() (dirs []string, where string) {
	if list := s.process.Getenv("PATH"); list != "" {
		dirs = s.pathList(list)
		for i, dir := range dirs {
			if dir == "" { // an empty entry is the working folder
				dirs[i] = s.process.Cwd
			}
		}
		return dirs, "its PATH"
	}
	if s.pathKnown || !s.first("system path", s.home) {
		return nil, ""
	}
	dirs = s.pathList(usualPath)
	s.parse(s.readAsSystem("/etc/environment"), formats.Dotenv, func(e formats.Entry) {
		if e.Name == "PATH" {
			dirs = append(dirs, s.pathList(e.Value)...)
		}
	})
	return dirs, "the system's PATH"
}

func (t *tree) mayRun(name string) bool {
	const byAnyone = 0o111 // even root needs one of these bits
	resolved, info, found := t.stat(name)
	return found && info.IsRegular() && info.Mode&byAnyone != 0 && t.can(hostfs.Execute, resolved)
}
