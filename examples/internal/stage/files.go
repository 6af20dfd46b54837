package stage

import (
	"bytes"
	"crypto/ed25519"
	_ "embed" // for the templates
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"text/template"

	"filippo.io/age"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/keysweep/keysweep/examples/internal/gateway/decide"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/state"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

// The names of what is in a stage's folder.
const (
	Root             = "root"
	StateDir         = "state"
	Inventory        = "inventory.yaml"
	DopplerTokenFile = "doppler-token"
	UndoKeyFile      = "undo.key"
	ApprovalBlock    = "approval.yaml"
	Policy           = "gateway/policy.yaml"
	DecisionLog      = "gateway/decisions.jsonl"
	ExecutionLog     = "gateway/executions.jsonl"
	// SecondInventory is that of another machine, whose agent calls the gateway only in bin/traffic.
	SecondInventory = "report-host.yaml"

	agentHome        = Root + "/home/agent"
	switchFile       = "gateway/switch"
	clockFile        = "gateway/clock"
	secondAgentToken = "report-agent.token"
	wrapperKey       = "wrapper.key"
	layoutFile       = "stage.json"
	supervisorLog    = "supervisor.log"
)

var (
	//go:embed machine.txtar
	machineFiles string
	//go:embed operator.txtar
	operatorFiles string
)

// A Layout says where a stage's parts are. It is saved in the folder, for the programs in bin.
type Layout struct {
	Dir string
	// Keysweep is the real program, which bin/keysweep confines.
	Keysweep                                                           string
	GatewayURL, DopplerURL, AgentURL, SupervisorURL, TrapURL, SlackURL string
	SupervisorPID                                                      int
}

// Path returns the full path of a name in the stage's folder.
func (l Layout) Path(name string) string { return filepath.Join(l.Dir, name) }

func (l Layout) save() error {
	data, _ := json.MarshalIndent(l, "", "  ") // it has only strings and a number
	return os.WriteFile(l.Path(layoutFile), data, 0o600)
}

func loadLayout(dir string) (l Layout, err error) {
	data, err := os.ReadFile(filepath.Join(dir, layoutFile))
	if err == nil {
		err = json.Unmarshal(data, &l)
	}
	return l, err
}

func (s *Stage) writeFiles() error {
	fingerprintKey, err := state.FingerprintKey(s.Path(StateDir))
	if err != nil {
		return err
	}
	undoKey, err := age.GenerateX25519Identity()
	if err != nil {
		return err
	}
	seed := mint.Bytes(ed25519.SeedSize)
	values := map[string]any{
		"UID": os.Getuid(), "GID": os.Getgid(), "Keys": s.Keys, "OperatorToken": s.OperatorToken,
		"GatewayURL": s.GatewayURL, "DopplerURL": s.DopplerURL, "UndoKey": undoKey.String(), "UndoTo": undoKey.Recipient().String(),
		"SecondAgentToken": mint.Opaque(40),
		"IssuerURLs":       s.issuerURLs, "Oncall": mint.SSHKey(), "Security": mint.SSHKey(),
		"WrapperSeed":      hex.EncodeToString(seed),
		"WrapperPublicKey": hex.EncodeToString(ed25519.NewKeyFromSeed(seed).Public().(ed25519.PublicKey)),
	}
	functions := template.FuncMap{
		"hash":        decide.HashToken,
		"fingerprint": func(name string) string { return secret.Fingerprint(fingerprintKey, secret.New(s.Keys[name])) },
	}
	for _, archive := range []string{machineFiles, operatorFiles} {
		var filled bytes.Buffer
		if err := template.Must(template.New("").Funcs(functions).Option("missingkey=error").Parse(archive)).Execute(&filled, values); err != nil {
			return err
		}
		for _, file := range txtar.Parse(filled.Bytes()).Files {
			if err := writeFile(s.Path(file.Name), file.Data, 0o600); err != nil {
				return err
			}
		}
	}
	return nil
}

// RequireApproval adds ApprovalBlock to the inventory.
func (l Layout) RequireApproval() error {
	inventory, inventoryErr := os.ReadFile(l.Path(Inventory))
	block, blockErr := os.ReadFile(l.Path(ApprovalBlock))
	if err := errors.Join(inventoryErr, blockErr); err != nil {
		return err
	}
	return writeFile(l.Path(Inventory), append(inventory, block...), 0o600)
}

func writeFile(name string, data []byte, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	return os.WriteFile(name, data, mode)
}
