package looks

import "github.com/keysweep/keysweep/internal/lazy"

var (
	hostList = lazy.Regexp(`^(?:[\w-]+(?:\.[\w-]+)+:\d{2,5},)+`)
	// Anything else is more likely the rest of a password that starts like a port.
	plainUser = lazy.Regexp(`^[a-z_][a-z0-9_.-]*:.`)
)

// WithoutHosts takes what a URL has before its "@", and cuts off any list of hosts and ports that comes before a user and a password.
func WithoutHosts(login string) string {
	if rest := login[len(hostList().FindString(login)):]; plainUser().MatchString(rest) {
		return rest
	}
	return login
}
