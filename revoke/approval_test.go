package revoke

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/keysweep/keysweep/internal/approval"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

// A team is a bench whose inventory requires approval.
type team struct {
	*bench
	// Only the approver can be limited to some agents.
	requester, approver, unlimited ssh.Signer
}

func newTeam(t *testing.T, agents, approverLimit string, files map[string]string) team {
	first, second, third := mint.SSHKey(), mint.SSHKey(), mint.SSHKey()
	tm := team{bench: newBench(t, "", files)}
	tm.requester, _ = ssh.ParsePrivateKey([]byte(first.Private))
	tm.approver, _ = ssh.ParsePrivateKey([]byte(second.Private))
	tm.unlimited, _ = ssh.ParsePrivateKey([]byte(third.Private))
	tm.declare(fmt.Sprintf("approval: {people: [{name: a, key: %s}, {name: b, key: %s, %s}, {name: c, key: %s}]}\n%s", first.Public, second.Public, approverLimit, third.Public, agents))
	return tm
}

// signed returns a new plan that both have signed after edit, as it comes back from its files.
func (tm team) signed(edit func(*Plan)) *Plan { return tm.signedFor(Request{}, edit, tm.approver) }

func (tm team) signedFor(request Request, edit func(*Plan), approver ssh.Signer) *Plan {
	tm.t.Helper()
	request.RequesterKey = ssh.FingerprintSHA256(tm.requester.PublicKey())
	plan, err := tm.Plan(tm.t.Context(), request)
	tm.Must(err)
	edit(plan)
	name := filepath.Join(tm.t.TempDir(), "plan.json")
	data, _ := json.Marshal(plan)
	tm.Must(os.WriteFile(name, data, 0o600))
	for namespace, signer := range map[string]ssh.Signer{approval.Request: tm.requester, approval.Approve: approver} {
		signature, err := approval.Sign(data, signer, namespace)
		tm.Must(err)
		tm.Must(second(signature.Save(name)))
	}
	plan, err = LoadPlan(name)
	tm.Must(err)
	return plan
}

func unedited(*Plan) {}

func TestAnApprovalNeverWidensAPlan(t *testing.T) {
	const others = "/home/deploy/.env"
	tm := newTeam(t, oneAgentOf+"{name: GITHUB_TOKEN, action: delete, in: ["+dotenv+", "+others+"]}]}, {name: other, user: deploy}]", "agents: [bot]", map[string]string{dotenv: withKey})
	for cause, edit := range map[string]func(*Plan){
		"step 2: the inventory does not call for it": func(p *Plan) { p.Steps = append(p.Steps, Step{Action: Remove, Path: "/etc/passwd"}) },
		"step 2: the inventory does not call for it now": func(p *Plan) {
			p.Steps = append(p.Steps, Step{Action: Restart, Agent: "bot", Command: []string{"/absent"}})
		},
		"HARMLESS of bot, but the inventory":                               func(p *Plan) { p.Keys[0].Name = "HARMLESS" },
		"keep, but by the inventory it is pending with the action delete":  func(p *Plan) { p.Keys[0].Action = "keep" },
		"says that GITHUB_TOKEN of bot is left alone, but also removes it": func(p *Plan) { p.Undecided = p.Keys },
		"to run the probes of bot, which has none":                         func(p *Plan) { p.Probed = []string{"bot"} },
		"number of approvals needed is 2":                                  func(p *Plan) { p.Approvals = 2 },
		"the plan has no \"expires\"":                                      func(p *Plan) { p.Expires = Plan{}.Expires },
	} {
		tm.apply(tm.signed(edit), Refused, cause)
	}
	tm.write(others, withKey)
	tm.apply(tm.signed(unedited), Refused, "b is not allowed to approve for other")
	tm.apply(tm.signed(func(p *Plan) { p.Agents = []string{"bot"} }), Refused, "it affects other, but the plan was not approved for that")
	tm.is(dotenv, withKey)
	tm.is(others, withKey)
}

func TestAnApprovalIsForOneMachineAndItsInstalledInventory(t *testing.T) {
	tm := newTeam(t, oneAgentOf+deleteKey+"]}]", "", map[string]string{dotenv: withKey})
	plan := tm.signed(unedited)
	tm.write("/etc/machine-id", "a clone")
	tm.apply(plan, Refused, "another host")

	tm.Installed = tm.Inventory
	tm.declare(oneAgentOf + deleteKey + "]}]")
	tm.apply(tm.planned(Request{}, "edit "+dotenv), Refused, "installed on this machine requires approval")
	tm.Installed = nil
	tm.apply(plan, Refused, "another inventory, which requires approval")
	tm.is(dotenv, withKey)
}

func TestAnApprovedRunIsResumedWithoutItsFilesAndThenSpent(t *testing.T) {
	tm := newTeam(t, oneAgentOf+deleteKey+"]}]", "", map[string]string{dotenv: withKey, history: "echo <KEY>\n"})
	plan := tm.signed(unedited)
	ctx, interrupt := context.WithCancel(t.Context())
	tm.when("1. done", interrupt)
	outcome, err := tm.Apply(ctx, plan, ApplyOptions{})
	tm.ends(outcome, err, Interrupted, "")
	unfinished, err := tm.Unfinished()
	tm.Must(err)
	run := tm.apply(unfinished, Done, "").Run
	tm.apply(plan, Refused, "already been used by run "+run)
	tm.undo(run, Undone)
	tm.apply(plan, Refused, "already been used by run "+run)
	tm.is(dotenv, withKey)
}
