package classify

import (
	"net/netip"
	"path/filepath"
	"strings"

	"github.com/keysweep/keysweep/internal/text/lazy"
)

var (
	hostsAndLogin = lazy.Regexp(`^(?:([\w-]+(?:\.[\w-]+)+):(\d{2,5}),)+([\w.-]*:.+)$`)
	hostAndPort   = lazy.Regexp(`^([\w.${}-]*)(?::(\d+))?`)
)

// WithoutHosts takes what a URL has before and after its "@", and cuts off any list of hosts and ports that comes before a user and a password.
// The list must end in an address, or in the next host's port or top-level domain: "jo.doe:19,a:b" is more likely a login.
func WithoutHosts(login, after string) string {
	parts := hostsAndLogin().FindStringSubmatch(login)
	if parts == nil {
		return login
	}
	host, port, next := parts[1], parts[2], hostAndPort().FindStringSubmatch(after)
	if _, err := netip.ParseAddr(host); err == nil || port == next[2] || strings.EqualFold(filepath.Ext(host), filepath.Ext(next[1])) {
		return parts[3]
	}
	return login
}
