// Package dopplerapi is an in-memory stand-in for the part of Doppler's API that
// keysweep and Doppler's CLI use. Start at New. It is safe for concurrent use.
//
// The methods that set it up panic on a config that was never added.
package dopplerapi

import (
	"net/http"
	"strings"
	"sync"

	"github.com/keysweep/keysweep/internal/testkit/mint"
)

// An API is one workplace, served over HTTP.
type API struct {
	mu       sync.Mutex
	configs  map[address]*config
	tokens   map[string]grant
	notes    map[noteKey]string
	quirks   Quirks
	faults   faults
	requests []Request
}

// A note belongs to a name in all the configs of a project.
type noteKey struct{ project, name string }

// A grant is what a token may do.
type grant struct {
	kind string  // as /v3/me reports it
	only *config // set for a service token, which reads one config and writes none
}

const (
	personal       = "personal"
	cliLogin       = "cli"
	serviceToken   = "service_token"
	serviceAccount = "service_account"
)

// Quirks chooses between behaviours where Doppler's own is not known, so that a
// client can be tested against each.
type Quirks struct {
	// RootDeleteTakesOverrides makes a delete in a root remove the branches' own values too.
	RootDeleteTakesOverrides bool
	// DeleteInherited is what deleting a name that only a parent holds does.
	DeleteInherited InheritedDelete
	// OriginalValueIsComputed compares originalValue with the computed value, not the raw one.
	OriginalValueIsComputed bool
	// MismatchIs409 answers a change request whose condition fails with 409, not 400.
	MismatchIs409 bool
	// NewSecretOverwrites lets a change request with no originalName replace a secret that exists.
	NewSecretOverwrites bool
	// UnseenProjectIs400 answers for a project that the token cannot see with 400, not 404.
	UnseenProjectIs400 bool
	// DeleteIs204 answers DELETE with no body.
	DeleteIs204 bool
	// NoteOutlivesSecret keeps a note when the last secret of its name is deleted.
	NoteOutlivesSecret bool
}

// An InheritedDelete is an outcome of deleting a purely inherited name.
type InheritedDelete int

// The possible outcomes.
const (
	Ignored InheritedDelete = iota // 200, and the name stays
	Refused                        // 400
	Masked                         // the child no longer lists it
)

// New returns an empty workplace.
func New() *API {
	return &API{configs: map[address]*config{}, tokens: map[string]grant{}, notes: map[noteKey]string{}}
}

// SetQuirks changes the behaviour from now on.
func (a *API) SetQuirks(quirks Quirks) {
	defer a.lock()()
	a.quirks = quirks
}

// AddConfig adds a config unless it exists. A name such as prd_eu makes a branch
// of the root prd, which is added too.
func (a *API) AddConfig(project, config string) {
	defer a.lock()()
	environment, _, isBranch := strings.Cut(config, "_")
	root := a.add(address{project, environment})
	if isBranch {
		a.add(address{project, config}).root = root
	}
}

// Inherit gives a config the secrets of a parent. An earlier parent wins over a later one.
func (a *API) Inherit(project, config, parentProject, parentConfig string) {
	defer a.lock()()
	child, parent := a.must(project, config), a.must(parentProject, parentConfig)
	if parent.drawsOn(child) {
		panic("dopplerapi: a config cannot inherit from itself")
	}
	child.parents = append(child.parents, parent)
}

// Set stores a raw value, which may hold references such as ${project.config.NAME}.
func (a *API) Set(project, config, name, raw string) {
	defer a.lock()()
	a.must(project, config).set(name, value{text: raw})
}

// SetRestricted stores a value that no user's token can read.
func (a *API) SetRestricted(project, config, name, raw string) {
	defer a.lock()()
	a.must(project, config).set(name, value{text: raw, visibility: restricted})
}

// SetNote attaches a note to a name, throughout the config's project.
func (a *API) SetNote(project, config, name, note string) {
	defer a.lock()()
	a.notes[noteKey{a.must(project, config).Project, name}] = note
}

// Deny hides a config from every token but its own service tokens.
func (a *API) Deny(project, config string) {
	defer a.lock()()
	a.must(project, config).denied = true
}

// ServiceToken mints a token that reads one config, restricted secrets included.
func (a *API) ServiceToken(project, config string) string {
	defer a.lock()()
	return a.issue("st."+config, grant{serviceToken, a.must(project, config)})
}

// OperatorToken mints a user's token: it reads and writes every config, but gets no restricted value.
func (a *API) OperatorToken() string {
	defer a.lock()()
	return a.issue("pt", grant{kind: personal})
}

// CLIToken mints the token of a `doppler login`, which reaches as far as an OperatorToken.
func (a *API) CLIToken() string {
	defer a.lock()()
	return a.issue("ct", grant{kind: cliLogin})
}

// ServiceAccountToken mints a token that reads and writes every config, restricted secrets included.
func (a *API) ServiceAccountToken() string {
	defer a.lock()()
	return a.issue("sa", grant{kind: serviceAccount})
}

// Computed returns what a process would be given, less Doppler's managed names.
func (a *API) Computed(project, config string) map[string]string {
	defer a.lock()()
	c, values := a.must(project, config), map[string]string{}
	for _, name := range c.names() {
		values[name] = a.compute(c, name, nil).text
	}
	return values
}

// ServeHTTP implements http.Handler.
func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// The network is used outside the lock, so a slow peer holds up nobody else.
	a.answer(readCall(r)).send(w)
}

func (a *API) lock() (unlock func()) {
	a.mu.Lock()
	return a.mu.Unlock
}

func (a *API) issue(family string, g grant) string {
	token := mint.Doppler(family)
	a.tokens[token] = g
	return token
}

func (a *API) add(at address) *config {
	if a.configs[at] == nil {
		a.configs[at] = &config{address: at, own: map[string]value{}, deleted: map[string]bool{}, masked: map[string]bool{}}
	}
	return a.configs[at]
}

func (a *API) must(project, config string) *config {
	c := a.configs[address{project, config}]
	if c == nil {
		panic("dopplerapi: no config " + project + "/" + config)
	}
	return c
}
