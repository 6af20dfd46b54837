package main

import (
	"github.com/keysweep/keysweep/examples/internal/stage"
	"github.com/keysweep/keysweep/examples/internal/upstream"
)

var steps = []step{
	{"See what is there", scanAlone},
	{"Draft an inventory", draftInventory},
	{"Say what should be there", showInventory},
	{"Compare the two", scanWithInventory},
	{"Prove that the gateway works", checkGateway},
	{"Catch a gateway that only seems to work", catchBrokenGateway},
	{"A denied call, and its approval", approveDeniedCall},
	{"Read the gateway's logs", auditLogs},
	{"Plan the removal", plan},
	{"Remove the keys", revoke},
	{"Keep checking", verify},
	{"Put it all back", undo},
	{"Have a second person approve it", revokeWithApproval},
	{"Revoke at the issuer", finalize},
}

func scanAlone(w *walk) {
	w.say(`A scan lists each key on the machine with every place that has a copy. It shows
fingerprints, never values. With no inventory, every key is unexpected.`)
	w.find(w.run(1, "bin/keysweep scan"), `\.doppler/fallback/`)
	w.say(`Besides the .env, there are copies in an MCP config, a shell history, a
transcript, and the encrypted cache that "doppler run" leaves behind.`)
}

func draftInventory(w *walk) {
	w.say(`An inventory gives each key a fate: keep it, move it behind the gateway, or
delete it. init proposes one for each, and marks what you must decide.`)
	w.find(w.run(0, "bin/keysweep init"), `(?s)name: SLACK_BOT_TOKEN, action: keep.*name: GITHUB_TOKEN, action: move`)
}

func showInventory(w *walk) {
	w.say(`Here is the inventory with those points settled. Its probes are the calls that
the gateway must allow, and must deny.`)
	w.show(stage.Inventory, 0)
}

func scanWithInventory(w *walk) {
	w.say(`Now the table is a list of work. A pending key has yet to go. A misplaced one may
stay, but has a copy where it should not be, marked with "!".`)
	w.find(w.run(1, "bin/keysweep scan -i inventory.yaml"), `(?s)pending.*misplaced.*expected`)
}

func checkGateway(w *walk) {
	w.say(`A key may go only once the agent can reach its service through the gateway.
keysweep makes each probe as a real call, with the agent's identity. Then it
repeats one with no identity, which must be refused.`)
	w.run(0, "bin/keysweep gateway check -i inventory.yaml")
}

func catchBrokenGateway(w *walk) {
	w.say(`Getting an answer proves nothing. Break the gateway, and the agent still gets a
normal answer, which even has the word "series" that the probe looks for.`)
	w.run(0, "bin/switch stale-key")
	w.find(w.run(0, "bin/ask alice query_metrics query=up"), `invalid API key.*series`)
	w.say("The check is not fooled.")
	w.run(1, "bin/keysweep gateway check -i inventory.yaml metrics")
	w.run(0, "bin/switch off")
}

func approveDeniedCall(w *walk) {
	const deploy = "bin/ask alice deploy service=checkout version=v42"
	w.say(`This is what the move is for. Alice, an engineer, asks the agent for a deploy.
Her role does not allow it, so the gateway puts a button in her Slack thread.`)
	request := w.find(w.run(1, deploy), `approve request (\w+)`)
	w.run(0, "bin/slack")
	w.say("No text in the thread approves it, and neither does her own press.")
	w.find(w.run(1, "bin/approve alice "+request), "their own request")
	w.say("That of Lena, a lead, does. Slack signs it, and a copy of it is refused. Then Alice asks again.")
	w.run(0, "bin/approve lena "+request)
	w.find(w.run(1, "bin/slack replay"), "409")
	w.run(0, deploy)
	w.say("The approval was for that exact call, once.")
	w.run(1, deploy)
	deploys := len(w.stage.Upstream.Calls(upstream.Deploy))
	w.must(deploys == 1, "the service got %d deploys, and should have got one", deploys)
	w.say(`The part of the gateway that decides has no service key. It hands a permit to
the part that has the keys. Each keeps a log, and the permit links the two.`)
	w.show(stage.DecisionLog, 5)
	w.show(stage.ExecutionLog, 1)
}

func auditLogs(w *walk) {
	const audit = "bin/keysweep gateway audit " + stage.DecisionLog + " " + stage.ExecutionLog + " --fleet " + stage.Inventory + " --fleet " + stage.SecondInventory
	w.say(`A probe tests one call. The logs have them all. Here are three days of calls, on
the last of which the gateway's key was stale and every answer looked normal.`)
	w.run(0, "bin/switch stale-key")
	w.run(0, "bin/traffic")
	w.run(0, "bin/switch off")
	w.find(w.run(1, audit), `failing-tool +query_metrics`)
}
