package looks

import (
	"strings"

	"github.com/keysweep/keysweep/internal/lazy"
)

var hostList = lazy.Regexp(`^(?:[\w-]+(?:\.[\w-]+)+:\d{2,5},)+`)

// WithoutHosts takes what a URL has before its "@", and cuts off any list of hosts and ports that comes before a user and a password.
func WithoutHosts(login string) string {
	if rest := login[len(hostList().FindString(login)):]; strings.Contains(rest, ":") {
		return rest
	}
	return login
}
