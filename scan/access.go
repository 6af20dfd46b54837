package scan

import (
	"strings"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
	"github.com/keysweep/keysweep/scan/internal/access"
)

// An Access is one thing that an agent can do without a key.
type Access struct {
	Kind string
	// Agent is the name of a declared agent, or empty.
	Agent, User string
	Path        string
	Line        int
	// PID is set if only that process shows it.
	PID int
	// Programs are those that a sudo rule runs, or "ALL".
	Programs []string
	Detail   string
}

func (s *sweep) accessSubject(sub *subject, table *procs.Table) access.Subject {
	account := sub.account
	if !s.hasAccount(account.UID) {
		account.Name = ""
	}
	return access.Subject{Account: account, Processes: sub.processes(table), ProcDir: s.live.dir, Unit: sub.Unit, Forbidden: sub.Forbidden}
}

func (s *sweep) findAccess(sub *subject, table *procs.Table) (all []Access) {
	if !sub.known && sub.Name == "" {
		s.agentGap(Gap{Path: "/etc/passwd", Unit: sub.Unit, Code: gapcode.UnknownAccount, Reason: "no account for an agent's unit, so its access was not looked for"})
	}
	if !sub.known && len(sub.Forbidden) == 0 {
		return nil
	}
	ways, gaps := access.Find(s.ctx, s.host.FS, s.accounts, s.hostName, s.accessSubject(sub, table))
	for _, way := range ways {
		// Without an account, only the system's PATH says anything of it.
		if sub.known || way.Kind == declared.AccessForbiddenProgram {
			all = append(all, Access{way.Kind, sub.Name, sub.account.Name, way.Path, way.Line, way.PID, strings.Fields(way.Programs), way.Detail})
		}
	}
	for _, gap := range gaps {
		s.agentGap(Gap{Path: gap.Path, PID: gap.PID, Code: gap.Code, Reason: gap.Reason})
	}
	return all
}

// processes leaves out other accounts' processes, such as the wrapper that drops root for it.
// Not all that root runs is an agent's, nor a container that happens to use its id.
func (sub *subject) processes(table *procs.Table) (own []*procs.Process) {
	tops := map[uint32][]int{}
	for _, agent := range sub.seen {
		tops[agent.UID] = append(tops[agent.UID], agent.PIDs...)
	}
	trees := map[uint32]map[int]*procs.Process{}
	for uid, pids := range tops {
		trees[uid] = table.Trees(pids...)
	}
	for _, p := range table.ByPID {
		underTop := trees[p.UID][p.PID] != nil
		ofAccount := sub.Unit != "" && p.Unit == sub.Unit || sub.Unit == "" && p.UID != 0 && p.Container == ""
		if underTop || ofAccount && p.UID == sub.account.UID {
			own = append(own, p)
		}
	}
	return own
}

func (m *mask) access(a Access) Access {
	a.User, a.Path, a.Programs, a.Detail = m.path(a.User), m.path(a.Path), m.paths(a.Programs), m.path(a.Detail)
	return a
}
