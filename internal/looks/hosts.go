package looks

import (
	"net/netip"
	"path/filepath"
	"strings"

	"github.com/keysweep/keysweep/internal/lazy"
)

var hostsAndLogin = lazy.Regexp(`^(?:([\w-]+(?:\.[\w-]+)+):\d{2,5},)+([\w.-]*:.+)$`)

// WithoutHosts takes what a URL has before and after its "@", and cuts off any list of hosts and ports that comes before a user and a password.
// The list must end in an address or in the next host's top-level domain: "jo.doe:19,a:b" is more likely a login.
func WithoutHosts(login, after string) string {
	parts := hostsAndLogin().FindStringSubmatch(login)
	if parts == nil {
		return login
	}
	next := after[:strings.IndexAny(after+":", ":/?,")]
	if _, err := netip.ParseAddr(parts[1]); err == nil || strings.EqualFold(filepath.Ext(parts[1]), filepath.Ext(next)) {
		return parts[2]
	}
	return login
}
