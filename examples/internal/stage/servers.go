package stage

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/keysweep/keysweep/examples/internal/dopplerapi"
	"github.com/keysweep/keysweep/examples/internal/dopplerfetch"
	"github.com/keysweep/keysweep/examples/internal/gateway"
	"github.com/keysweep/keysweep/examples/internal/gateway/button"
	"github.com/keysweep/keysweep/examples/internal/loopback"
	"github.com/keysweep/keysweep/examples/internal/slackapi"
	"github.com/keysweep/keysweep/examples/internal/upstream"
	"github.com/keysweep/keysweep/internal/issuer"
	"github.com/keysweep/keysweep/internal/issuer/issuertest"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

// The Doppler projects. Each has the one config.
const (
	agentProject   = "infra-agent"
	GatewayProject = "gateway"
	Config         = "prd"
)

func (s *Stage) mintKeys() {
	s.Keys = map[string]string{
		"SLACK_BOT_TOKEN":   mint.SlackBot(),
		"ANTHROPIC_API_KEY": mint.Anthropic("api03"),
		"GITHUB_TOKEN":      mint.GitHub(),
		"GATEWAY_TOKEN":     mint.Opaque(40),
		upstream.MetricsKey: mint.Hex(32),
		upstream.TicketsKey: mint.Opaque(32),
		upstream.DeployKey:  mint.Opaque(32),
	}
	for project, names := range map[string][]string{
		agentProject:   {"ANTHROPIC_API_KEY", upstream.TicketsKey},
		GatewayProject: {upstream.MetricsKey, upstream.TicketsKey, upstream.DeployKey},
	} {
		s.Doppler.AddConfig(project, Config)
		for _, name := range names {
			s.Doppler.Set(project, Config, name, s.Keys[name])
		}
	}
	s.Keys["DOPPLER_TOKEN"] = s.Doppler.ServiceToken(agentProject, Config)
	s.Keys["GATEWAY_DOPPLER_TOKEN"] = s.Doppler.ServiceToken(GatewayProject, Config)
	s.OperatorToken = s.Doppler.OperatorToken()
}

func (s *Stage) startServers() (err error) {
	s.Doppler = dopplerapi.New()
	s.mintKeys()
	s.Upstream = upstream.New(s.Keys)
	if s.TrapURL, err = s.serve(&s.trap); err != nil {
		return err
	}
	if s.DopplerURL, err = s.serve(s.Doppler); err != nil {
		return err
	}
	upstreamURL, err := s.serve(s.Upstream)
	if err != nil {
		return err
	}
	workspace := &slackapi.Workspace{BotToken: mint.SlackBot(), SigningSecret: mint.Hex(32), AppURL: func() string { return s.GatewayURL + gateway.SlackPath }}
	if s.SlackURL, err = s.serve(workspace); err != nil {
		return err
	}
	handler, err := gateway.New(gateway.Config{
		PolicyFile: s.Path(Policy), DecisionLog: s.Path(DecisionLog), ExecutionLog: s.Path(ExecutionLog),
		UpstreamURL: upstreamURL,
		Doppler:     dopplerfetch.Client{APIHost: s.DopplerURL, Token: s.Keys["GATEWAY_DOPPLER_TOKEN"]},
		Slack:       button.New(s.SlackURL+slackapi.APIPath, workspace.BotToken, workspace.SigningSecret),
		Now:         func() time.Time { return Layout{Dir: s.Dir}.gatewayTime() },
		Switch:      s.currentSwitch,
	})
	if err == nil {
		s.GatewayURL, err = s.serve(handler)
	}
	return err
}

func (s *Stage) startIssuers() (err error) {
	s.Issuers, s.issuerURLs = map[string]*issuertest.Server{}, map[string]string{}
	for name, key := range map[string]string{"github": "GITHUB_TOKEN", "slack": "SLACK_BOT_TOKEN", "anthropic": "ANTHROPIC_API_KEY"} {
		s.Issuers[name] = issuertest.New(name)
		s.Issuers[name].Add(issuer.Credential{Value: secret.New(s.Keys[key])})
		if s.issuerURLs[name], err = s.serve(s.Issuers[name]); err != nil {
			return err
		}
	}
	return nil
}

func (s *Stage) serve(handler http.Handler) (string, error) {
	url, stop, err := loopback.Serve(handler)
	if err == nil {
		s.stops = append(s.stops, stop)
	}
	return url, err
}

// SetSwitch breaks the gateway in one way from its next request on, or mends it with gateway.Off.
func (l Layout) SetSwitch(name gateway.Switch) error {
	for _, known := range gateway.Switches {
		if known.Name == name {
			return os.WriteFile(l.Path(switchFile), []byte(name+"\n"), 0o600)
		}
	}
	return fmt.Errorf("there is no switch %q; with no argument, bin/switch lists them", name)
}

func (l Layout) currentSwitch() gateway.Switch {
	name, err := os.ReadFile(l.Path(switchFile))
	if err != nil {
		return gateway.Off
	}
	return gateway.Switch(strings.TrimSpace(string(name)))
}
