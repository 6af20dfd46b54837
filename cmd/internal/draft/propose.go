package draft

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/host/runtimes"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

const (
	keep   = declared.Keep
	move   = declared.Move
	remove = declared.Delete
)

// A proposal is what is to become of a key.
type proposal struct {
	action, reason string
	// question is for the person, if there is one.
	question string
}

var (
	slackKind = regexp.MustCompile(`^slack-(bot|app|rotating)-token$`)
	modelKind = regexp.MustCompile(`^(anthropic|openai|openrouter|gemini|mistral|groq|deepseek|xai|cohere|togetherai|cerebras)-`)
	modelName = regexp.MustCompile(`(^|_)(ANTHROPIC_(API_KEY|AUTH_TOKEN)|CLAUDE_CODE_OAUTH_TOKEN|AWS_BEARER_TOKEN_BEDROCK|` +
		`(OPENAI|CODEX|OPENROUTER|GEMINI|MISTRAL|GROQ|DEEPSEEK|XAI|CURSOR|AMP|FACTORY|KIRO)_API_KEY)$`)
	// Not a payment gateway's key, nor OpenClaw's own "gateway.auth.token".
	gatewayName  = regexp.MustCompile(`^((\w+_)?MCP_)?GATEWAY_(\w+_)?(TOKEN|KEY|SECRET)$`)
	gatewayField = regexp.MustCompile(`(?i)^(amp\.)?mcp([._]?servers)?\.(mcp[-_])?gateway\.(http_|transport\.)?headers\.`)
	managerKind  = regexp.MustCompile(`^(doppler|vault|1password|bitwarden|infisical|age)-`)
)

func isHomeFile(s inventory.Sighting) bool {
	return (s.Role == places.Config || s.Role == places.Login) && !places.InRecordTable(s.Tool, s.Format, s.Field)
}

// isHome reports whether a program would load a key from this place.
func isHome(s inventory.Sighting) bool {
	return isHomeFile(s) || s.Source == scan.SourceEnv || s.Source == scan.SourceCache && s.Tool == places.Doppler
}

// isModelsPlace reports whether a runtime keeps its model's key here. Some have their MCP servers' logins in a folder beside it.
func isModelsPlace(s inventory.Sighting) bool {
	runtime := runtimes.Titled(s.Tool)
	return s.Role == places.Login && runtime.LoginIsForModel && !strings.HasPrefix(path.Base(path.Dir(s.Path)), "mcp") ||
		slices.ContainsFunc(strings.Fields(runtime.ModelKeyAt), func(start string) bool { return strings.HasPrefix(s.Field, start) })
}

func anywhere(row inventory.Row, test func(inventory.Sighting) bool) bool {
	return slices.ContainsFunc(row.Sightings, test)
}

func (a *agent) propose(row inventory.Row) proposal {
	atHome := func(test func(inventory.Sighting) bool) bool {
		return anywhere(row, func(s inventory.Sighting) bool { return isHome(s) && a.closeness(s.Sighting) > 0 && test(s) })
	}
	// What an MCP server is given is for a service, even if that is Slack or a model.
	forItself := func(s inventory.Sighting) bool {
		return !strings.Contains(strings.ToLower(s.Field+" "+s.Path[strings.LastIndex(s.Path, "/")+1:]), "mcp")
	}
	var need runtimes.Need
	isNeeded := atHome(func(s inventory.Sighting) bool {
		needs := runtimes.Titled(s.Tool).Needs
		at := slices.IndexFunc(needs, func(n runtimes.Need) bool { return n.Field == cmp.Or(s.Field, s.Name) })
		if at >= 0 {
			need = needs[at]
		}
		return at >= 0
	})
	switch {
	case row.Status == inventory.Reappeared, row.Kind == scan.KindSealedCache:
		return proposal{action: remove}
	case !atHome(func(inventory.Sighting) bool { return true }):
		if anywhere(row, func(s inventory.Sighting) bool { return s.PID != 0 || s.Role == places.Other }) {
			return proposal{action: remove, question: `this key is in no config file, but a process or a script has it. If the agent needs its service, change the action to "move".`}
		}
		return proposal{action: remove}
	case isNeeded:
		return proposal{action: keep, reason: need.Reason}
	case atHome(func(s inventory.Sighting) bool {
		return gatewayName.MatchString(s.Name) || gatewayField.MatchString(s.Field)
	}):
		return proposal{keep, "its identity at the gateway", "this looks like the agent's key for the gateway, but only from its name. Check that it is."}
	case atHome(forItself) && (slackKind.MatchString(row.Kind) || strings.HasSuffix(row.Name, "SLACK_SIGNING_SECRET")):
		return proposal{action: keep, reason: "connects to Slack"}
	case !strings.Contains(row.Kind, "admin") && atHome(func(s inventory.Sighting) bool {
		return forItself(s) && (modelKind.MatchString(row.Kind) || modelName.MatchString(s.Name) || isModelsPlace(s))
	}):
		return proposal{action: keep, reason: modelReason}
	case managerKind.MatchString(row.Kind):
		return proposal{action: remove, question: "this secret-manager key can read every secret in its scope. If the agent gets a kept key from there, or cannot start without it, " +
			"keep a read-only token for a config that has only the keys that stay."}
	case row.Kind == "private-key":
		return proposal{action: remove, question: `what does this private key give access to? If the agent needs that access, change the action to "move".`}
	case atHome(func(s inventory.Sighting) bool { return s.Tool == "kubectl" }):
		return proposal{action: move, question: `if this Kubernetes key is read-only and must stay, change the action to "keep" and add "access: read-only" and "cluster". --online then checks its rights.`}
	}
	return proposal{action: move}
}

const modelReason = "runs its model"

// proposeForHost leaves the reason to a person, unless the key is one that every host has.
func proposeForHost(row inventory.Row) proposal {
	p := proposal{action: keep, question: `who uses this key? Give a reason to keep it, or change the action to "delete".`}
	switch {
	case row.Status == inventory.Reappeared || !anywhere(row, isHome):
		return proposal{action: remove, question: "this key is in no config or login file. Remove it by hand, or declare it as \"delete\" to have it removed everywhere."}
	case slices.Contains(row.ReadableBy, "root"):
		p.question += " An agent runs as root and can read it, so it is reported as misplaced until that agent gets its own account or it is declared as that agent's."
	case len(row.ReadableBy) > 0:
		p.question += " An agent can read it, so it is reported as misplaced until you tighten the file's permissions."
	case !anywhere(row, func(s inventory.Sighting) bool { return !strings.HasPrefix(s.Path, "/etc/ssh/ssh_host_") }):
		p.reason, p.question = "identifies the host", "this is an SSH host key, which should stay."
	}
	return p
}
