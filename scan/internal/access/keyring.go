package access

import (
	"cmp"
	"encoding/binary"
	"path"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/hostfs"
)

// findKeyringLogins reports the tools whose own files say that their secret is in the keyring.
func (s scope) findKeyringLogins() {
	// inKeyring is asked of each setting, and may look at the others of its file.
	check := func(tool string, format formats.Format, inKeyring func(setting, []setting) bool, names ...string) {
		s.eachFile(tool+" keyring", format, names, func(name string, settings []setting) {
			for _, set := range settings {
				if inKeyring(set, settings) {
					s.add(declared.AccessKeyringLogin, name, set.line, tool+" is logged in, with its secret in the OS keyring")
				}
			}
		})
	}
	check("gh", formats.YAML, ghLogin, under(cmp.Or(s.variable("GH_CONFIG_DIR"), s.inConfig("gh")), "hosts.yml"))
	check("Doppler", formats.YAML, dopplerLogin,
		under(cmp.Or(s.variable("DOPPLER_CONFIG_DIR"), s.inHome(".doppler")), ".doppler.yaml"), s.inHome(".doppler.yaml"), s.inConfig(".doppler.yaml"))
	check("Codex", formats.TOML, codexLogin, under(cmp.Or(s.variable("CODEX_HOME"), s.inHome(".codex")), "config.toml"))
	check("Infisical", formats.JSON, infisicalLogin, s.inHome(".infisical/infisical-config.json"))
	check("Copilot CLI", formats.JSON, copilotLogin, under(cmp.Or(s.variable("COPILOT_HOME"), s.inHome(".copilot")), "config.json"))
}

// none reports whether no setting passes a test. Past any real file's size
// it says so unseen, as each login would cost a search of them all.
func none(all []setting, test func(setting) bool) bool {
	const maxSearched = 2000
	return len(all) > maxSearched || !slices.ContainsFunc(all, test)
}

func ghLogin(set setting, all []setting) bool {
	return len(set.keys) == 2 && set.is("user") && none(all, func(other setting) bool {
		return other.is(set.keys[0], "oauth_token") || other.is(set.keys[0], "users", strings.ToLower(set.value), "oauth_token")
	})
}

func dopplerLogin(set setting, _ []setting) bool {
	return set.is("token") && strings.HasPrefix(set.value, "secret-")
}

func codexLogin(set setting, _ []setting) bool {
	return (set.is("cli_auth_credentials_store") || set.is("mcp_oauth_credentials_store")) && set.value == "keyring"
}

func infisicalLogin(set setting, all []setting) bool {
	return set.is("loggedinuseremail") && none(all, func(other setting) bool { return other.is("vaultbackendtype") && other.value == "file" })
}

func copilotLogin(set setting, all []setting) bool {
	return (set.is("logged_in_users", "*", "login") || set.is("loggedinusers", "*", "login")) &&
		none(all, func(other setting) bool { return other.is("copilot_tokens", "*") || other.is("copilottokens", "*") })
}

// findKeyrings reports the stores themselves.
func (s scope) findKeyrings() {
	pass := cmp.Or(s.variable("PASSWORD_STORE_DIR"), s.inHome(".password-store"))
	if !s.first("keyrings", s.home, s.inData(""), pass) {
		return
	}
	add := func(name, store string) {
		if resolved, _, found := s.stat(name); found && s.can(hostfs.Read, resolved) {
			s.add(declared.AccessKeyringLogin, path.Clean(name), 0, "can ask for every secret in this "+store+" while it is unlocked")
		}
	}
	for _, name := range s.matching(s.inData("keyrings"), "*.keyring") {
		if hasItems(s.read(name)) {
			add(name, "GNOME keyring")
		}
	}
	for _, name := range s.matching(s.inData("kwalletd"), "*.kwl") {
		add(name, "KWallet")
	}
	for _, name := range s.matching(s.inHome("Library/Keychains"), "*.keychain-db") {
		add(name, "keychain")
	}
	for _, store := range []string{pass, s.inData("gopass/stores/root")} {
		if len(s.matching(store, "[^.]*")) > 0 {
			add(store, "password store")
		}
	}
}

// hasItems tells a GNOME keyring in use from the empty one that a desktop login makes.
// It takes one that it cannot make out to be in use.
func hasItems(keyring file) bool {
	const magic, versionSize, lengthSize, nameToCount = "GnomeKeyring\n\r\x00\n", 4, 4, 52
	if strings.HasPrefix(strings.TrimSpace(keyring.text), "[keyring]") {
		return strings.Contains(keyring.text, "secret=")
	}
	header, isBinary := strings.CutPrefix(keyring.text, magic)
	if !isBinary || len(header) < versionSize+lengthSize {
		return keyring.text != ""
	}
	count := versionSize + lengthSize + int64(binary.BigEndian.Uint32([]byte(header[versionSize:][:lengthSize]))) + nameToCount
	return !strings.HasPrefix(header[min(count, int64(len(header))):], "\x00\x00\x00\x00")
}
