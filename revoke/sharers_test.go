package revoke

import (
	"fmt"
	"slices"
	"testing"

	"github.com/keysweep/keysweep/internal/issuer"
	"github.com/keysweep/keysweep/internal/issuer/issuertest"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

const othersDotenv = "/home/deploy/.env"

// twoTeams has the agents bot, whose key is live at a stand-in, and other. Its approver is for bot alone.
func twoTeams(t *testing.T, othersKeys string) (team, *issuertest.Server) {
	server := issuertest.New("github")
	url, stop, err := server.Listen()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	agents := fmt.Sprintf("issuers: {github: {url: %q}}\n%s]}, {name: other, user: deploy, keys: [%s]}]", url, oneAgentOf+deleteKey, othersKeys)
	tm := newTeam(t, agents, "agents: [bot]", map[string]string{dotenv: withKey})
	server.Add(issuer.Credential{Value: secret.New(tm.key)})
	return tm, server
}

func onlyBot(p *Plan) { p.Agents = []string{"bot"} }

func TestOneTeamCannotRevokeAValueThatAnotherHolds(t *testing.T) {
	tm, server := twoTeams(t, "")
	run := tm.apply(tm.signed(unedited), Done, "").Run
	approvedBefore := tm.signedFor(Request{Finalizes: run}, unedited, tm.approver)
	tm.write(othersDotenv, "CI_TOKEN=<KEY>\n")
	tm.finalizeBy(approvedBefore, Refused, "it affects other, but the plan was not approved for that")

	request := Request{Finalizes: run, Agent: "bot"}
	tm.finalizeBy(tm.signedFor(request, unedited, tm.approver), Refused, "b is not allowed to approve for other")
	tm.finalizeBy(tm.signedFor(request, onlyBot, tm.approver), Refused, "it affects other")
	tm.finalizeBy(tm.signedFor(request, func(p *Plan) { p.Steps[0].Notes = nil }, tm.unlimited), Refused, "the plan leaves out")
	if server.Revocations() > 0 {
		t.Fatal("it was revoked")
	}
	plan := tm.signedFor(request, unedited, tm.unlimited)
	if !slices.Contains(plan.Steps[0].Notes, "It stops working for other too, which holds or declares this value.") {
		t.Errorf("the approver was told %q", plan.Steps[0].Notes)
	}
	if tm.finalizeBy(plan, Done, ""); server.Live(tm.key) {
		t.Error("it was not revoked")
	}
}

func TestOneTeamCannotRevokeAValueThatAnotherDeclaredWhenItWent(t *testing.T) {
	tm, server := twoTeams(t, "{name: CI_TOKEN, action: delete}")
	tm.write(othersDotenv, "A=1\nCI_TOKEN=<KEY>\n")
	tm.apply(tm.signedFor(Request{Agent: "bot", AtIssuer: true}, unedited, tm.approver), Refused, "b is not allowed to approve for other")
	run := tm.apply(tm.signedFor(Request{}, unedited, tm.unlimited), Done, "").Run
	if tm.finalizeBy(tm.signedFor(Request{Finalizes: run, Agent: "bot"}, unedited, tm.approver), Refused, "b is not allowed to approve for other"); !server.Live(tm.key) {
		t.Error("it was revoked")
	}
}

func TestOneTeamCannotDestroyAnothersUndoFile(t *testing.T) {
	tm, _ := twoTeams(t, "{name: NOTION_API_TOKEN, action: delete}")
	before := "A=1\nNOTION_API_TOKEN=" + mint.Opaque(32) + "\n"
	tm.write(othersDotenv, before)
	run := tm.apply(tm.signedFor(Request{Agent: "other"}, unedited, tm.unlimited), Done, "").Run
	onlyDestroy := func(p *Plan) { p.Keys, p.Steps = []Key{}, p.Steps[len(p.Steps)-1:] }
	tm.finalizeBy(tm.signedFor(Request{Finalizes: run}, func(p *Plan) { onlyBot(p); onlyDestroy(p) }, tm.approver), Refused, "it affects other")
	tm.finalizeBy(tm.signedFor(Request{Finalizes: run}, onlyDestroy, tm.unlimited), Refused, "the plan is missing this step: BY HAND: revoke NOTION_API_TOKEN")
	tm.undo(run, Undone)
	tm.is(othersDotenv, before)
}
