package agents

import (
	"cmp"
	"maps"
	"path"
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/internal/host/runtimes"
)

const (
	botToken = "SLACK_BOT_TOKEN"
	// A notifier only posts. A bot also listens, over a socket or to signed requests.
	listenerVariables = "SLACK_APP_TOKEN SLACK_SIGNING_SECRET"
	modelVariables    = "ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_BASE_URL CLAUDE_CODE_OAUTH_TOKEN CLAUDE_API_KEY " +
		"CLAUDE_CODE_USE_BEDROCK CLAUDE_CODE_USE_VERTEX AWS_BEARER_TOKEN_BEDROCK OPENAI_API_KEY OPENAI_BASE_URL AZURE_OPENAI_API_KEY " +
		"CODEX_API_KEY GEMINI_API_KEY GOOGLE_GENERATIVE_AI_API_KEY OPENROUTER_API_KEY MISTRAL_API_KEY GROQ_API_KEY DEEPSEEK_API_KEY " +
		"XAI_API_KEY COHERE_API_KEY TOGETHER_API_KEY LITELLM_API_KEY OLLAMA_HOST"
	dotenvNames = ".env .env.local .env.production"

	// appServers run an application's code in their own process.
	appServers = "uvicorn gunicorn hypercorn flask tsx ts-node ProcessContainerFork.js ProcessContainer.js"
	// tools are run in a bot's folder, or inherit its variables, and are not the bot.
	tools = "keysweep npm npx yarn pnpm pip pip3 uv poetry pipenv pytest unittest mypy ruff black pylint pylsp ipython ipykernel_launcher " +
		"jupyter http.server venv eslint prettier jest vitest tsc nodemon pm2 PM2 supervisord doppler docker podman tmux tmux: " +
		"tini dumb-init init systemd sleep tail less vim nvim git ssh sudo"
	// toolFolders hold other people's code, such as an editor's language servers.
	toolFolders = "/node_modules/ /site-packages/ /.vscode-server/ /.cursor-server/"
)

// hasAny also finds a name behind a prefix, as in SUPPORT_SLACK_BOT_TOKEN.
func hasAny(env map[string]string, names string) bool {
	for name, value := range env {
		for wanted := range strings.FieldsSeq(names) {
			if value != "" && strings.HasSuffix(name, wanted) {
				return true
			}
		}
	}
	return false
}

func listensToSlack(env map[string]string) bool {
	return hasAny(env, botToken) && hasAny(env, listenerVariables)
}

// isBot lets the model be reached through the login of a runtime that the account has installed.
func (l *launch) isBot() bool {
	return listensToSlack(l.env) && (hasAny(l.env, modelVariables) || path.IsAbs(l.account.Home) && len(l.installations()) > 0)
}

// isApplication reports whether a command may be a program of the machine's
// owners, and not a shell, a tool or a part of the system.
func isApplication(c command) bool {
	switch {
	case among(c.name(), appServers):
		return true
	case c.program == "", c.isShell(), among(c.name(), tools):
		return false
	case c.interpreter != "":
		c.exe = "" // that is the interpreter's
	}
	return !c.liesIn(toolFolders) && !places.InSystem(cmp.Or(c.exe, c.program))
}

// runsBot reports whether p is a Slack bot. One that has started an agent runtime needs no model key.
//
// A home-made Slack bot is a program, unit or dotenv file that has SLACK_BOT_TOKEN, an app token
// or signing secret, and either a model's key or an installed runtime.
func (s *search) runsBot(p *procs.Process, drivesRuntime bool) (dotenvs []string, ok bool) {
	if !isApplication(commandOf(p)) {
		return nil, false
	}
	l := s.launchOf(p, runtimes.SlackBot)
	switch {
	case l.ownsFolder():
		dotenvs = l.loadDotenvs()
	case l.interpreter == "" && p.Unit == "" && p.Container == "" && p.Getenv("SUPERVISOR_PROCESS_NAME")+p.Getenv("pm_exec_path") == "":
		return nil, false // any program that is run from a shell has what the shell exports
	}
	return dotenvs, l.isBot() || drivesRuntime && listensToSlack(l.env)
}

// ownsFolder reports whether the program is that of its working folder, and so would load the dotenv file there.
func (l *launch) ownsFolder() bool {
	program := l.program
	switch {
	case l.module, among(l.name(), appServers):
		return true
	case l.interpreter == "" && !strings.Contains(program, "/"):
		program = cmp.Or(l.exe, "/") // it was found on the PATH, or has given itself a title
	}
	return l.dir != "/" && places.Within(l.absolute(program), l.dir)
}

// loadDotenvs adds the variables of the working folder's dotenv files, and returns their paths.
func (l *launch) loadDotenvs() (paths []string) {
	for name := range strings.FieldsSeq(dotenvNames) {
		name = path.Join(l.dir, name)
		// One that only root may read is for a supervisor to load, which is no gap.
		if _, _, allowed := l.find(name); allowed {
			maps.Copy(l.env, l.variablesIn(name))
			paths = append(paths, l.shown(name))
		}
	}
	return paths
}

func (r reader) variablesIn(dotenv string) map[string]string {
	env := map[string]string{}
	parsed, _ := r.read(dotenv, formats.Dotenv)
	for _, variable := range parsed {
		if len(variable.path) == 1 && variable.values[0] != "" {
			env[variable.path[0]] = variable.values[0]
		}
	}
	return env
}
