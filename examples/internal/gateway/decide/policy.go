package decide

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"slices"

	"go.yaml.in/yaml/v3"
)

// A Policy says who may do what.
type Policy struct {
	Agents map[string]Agent
	Roles  map[string]Role
	// People has each person's role.
	People map[string]string
	// Slack has the person behind each Slack user id. A name would not do, as anyone can change theirs.
	Slack map[string]string
}

// Rights list the exceptions to the defaults, which allow reads and deny every other tool.
type Rights struct{ Allow, Deny []string }

// An Agent is known by its token, and the people behind it by its wrapper's signature.
type Agent struct {
	TokenSHA256 string `yaml:"token_sha256"`
	// WrapperKey is an Ed25519 public key, as hex.
	WrapperKey string `yaml:"wrapper_key"`
	Rights     `yaml:",inline"`
}

// A Role is what a person may ask for, and may approve for others.
type Role struct {
	Rights  `yaml:",inline"`
	Approve []string
}

// HashToken returns a token as a policy has it.
func HashToken(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

// Load reads a policy. It refuses an unknown field, since a misspelt "deny" would allow.
func Load(name string) (*Policy, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	var p Policy
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	if err := decoder.Decode(&p); err != nil {
		return nil, err
	}
	tokens := map[string]bool{HashToken(""): true}
	for name, agent := range p.Agents {
		if tokens[agent.TokenSHA256] || len(agent.wrapperKey()) != ed25519.PublicKeySize {
			return nil, fmt.Errorf("agent %q needs a token of its own and its wrapper's public key", name)
		}
		tokens[agent.TokenSHA256] = true
	}
	for person, role := range p.People {
		if _, known := p.Roles[role]; !known {
			return nil, fmt.Errorf("%q has the unknown role %q", person, role)
		}
	}
	return &p, nil
}

func (a Agent) wrapperKey() ed25519.PublicKey {
	key, _ := hex.DecodeString(a.WrapperKey) // Load refuses the short key that an error leaves
	return key
}

func (p *Policy) agentWith(token string) (name string, known bool) {
	for name, agent := range p.Agents {
		if agent.TokenSHA256 == HashToken(token) {
			return name, true
		}
	}
	return "", false
}

func (p *Policy) roleOf(person string) (Role, bool) {
	name, known := p.People[person]
	return p.Roles[name], known
}

func (p *Policy) mayApprove(person, tool string) bool {
	role, known := p.roleOf(person)
	return known && slices.Contains(role.Approve, tool)
}

func (r Rights) permit(tool string, readOnly bool) bool {
	return !slices.Contains(r.Deny, tool) && (readOnly || slices.Contains(r.Allow, tool))
}
