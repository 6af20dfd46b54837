package access

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/hostfs"
)

// An engine is where a container engine listens. A path that is not absolute
// is in the account's runtime folder, or its home.
type engine struct{ name, socket string }

var engines = []engine{
	{"Docker", "/run/docker.sock"},
	{"Docker", "/var/run/docker.sock"},
	{"Docker", "/run/cri-dockerd.sock"},
	{"rootless Docker", "docker.sock"},
	{"Docker", "~/.docker/run/docker.sock"},
	{"Docker Desktop", "~/.docker/desktop/docker.sock"},
	{"Podman", "/run/podman/podman.sock"},
	{"Podman", "/var/run/podman/podman.sock"},
	{"rootless Podman", "podman/podman.sock"},
	{"containerd", "/run/containerd/containerd.sock"},
	{"containerd", "/var/run/containerd/containerd.sock"},
	{"containerd", "/run/docker/containerd/containerd.sock"},
	{"containerd", "/run/k3s/containerd/containerd.sock"},
	{"containerd", "/var/snap/microk8s/common/run/containerd.sock"},
	{"CRI-O", "/run/crio/crio.sock"},
	{"CRI-O", "/var/run/crio/crio.sock"},
	{"LXD", "/var/lib/lxd/unix.socket"},
	{"LXD", "/var/snap/lxd/common/lxd/unix.socket"},
	{"the LXD installer", "/run/lxd-installer.socket"},
	{"Incus", "/var/lib/incus/unix.socket"},
	{"Incus", "/run/incus/unix.socket"},
}

// engineVariables hold an engine's address.
var engineVariables = []struct{ engine, name string }{
	{"Docker", "DOCKER_HOST"}, {"Podman", "CONTAINER_HOST"}, {"containerd", "CONTAINERD_ADDRESS"},
	{"a container runtime", "CONTAINER_RUNTIME_ENDPOINT"}, {"LXD", "LXD_SOCKET"}, {"Incus", "INCUS_SOCKET"},
}

// findEngines always looks for engines on other machines, and for this one's if local is set.
func (s scope) findEngines(local bool) {
	if local {
		for _, e := range engines {
			if strings.HasPrefix(e.socket, "~") {
				s.checkEngine(e.name, s.inHome(e.socket[2:]))
			} else {
				s.checkEngine(e.name, from(s.inRuntime(""), e.socket))
			}
		}
		s.findMountedEngines()
	}
	check := func(engine, address, source string) {
		if socket := strings.TrimPrefix(address, "unix://"); socket != address || path.IsAbs(socket) {
			if local {
				s.checkEngine(engine, s.absolute(socket))
			}
		} else if remote := remoteAddress(address); remote != "" {
			s.add(declared.AccessDockerSocket, remote, 0, "may control "+engine+" over the network, as "+source+" names it")
		}
	}
	for _, variable := range engineVariables {
		check(variable.engine, s.process.Getenv(variable.name), variable.name)
	}
	if contexts := under(s.dockerFolder(), "contexts/meta"); s.first("docker contexts", contexts) {
		for _, context := range s.matching(contexts, "*") {
			for _, set := range s.settings(s.read(under(context, "meta.json")), formats.JSON) {
				if set.is("endpoints", "docker", "host") {
					check("Docker", set.value, "a Docker context")
				}
			}
		}
	}
}

func (s scope) dockerFolder() string { return cmp.Or(s.variable("DOCKER_CONFIG"), s.inHome(".docker")) }

// remoteAddress leaves out the user, the password and the path.
func remoteAddress(address string) string {
	scheme, rest, hasScheme := strings.Cut(address, "://")
	if !hasScheme {
		scheme, rest = "tcp", address // as Docker reads it
	}
	if scheme = strings.ToLower(scheme); address == "" || !slices.Contains([]string{"tcp", "ssh", "http", "https"}, scheme) {
		return ""
	}
	if parsed, err := url.Parse("//" + rest[strings.LastIndex(rest, "@")+1:]); err == nil {
		return scheme + "://" + parsed.Host
	}
	return scheme + "://*"
}

// findMountedEngines finds the machine's sockets that a container has under
// other names: mounted by themselves, or with the machine's root or its /run.
func (s scope) findMountedEngines() {
	if !s.contained || !s.first("mounted engines") {
		return
	}
	for _, e := range engines {
		resolved, onHost, err := s.host.fs.Stat(e.socket)
		if err != nil || !onHost.IsSocket() || !s.first("mounted engine", resolved) {
			continue
		}
		// A container with the machine's root has all its mounts too, and they tell nothing new.
		var showing []string
		for _, mount := range s.mounts {
			if slices.ContainsFunc(showing, func(above string) bool { return strings.HasPrefix(mount, above+"/") }) {
				continue
			}
			for _, name := range []string{mount, under(mount, path.Base(resolved)), path.Join(mount, resolved)} {
				if s.skips(name) {
					return
				}
				if _, info, err := s.fs.Stat(name); err == nil && info.ID == onHost.ID {
					s.checkEngine(e.name, name)
					showing = append(showing, mount)
				}
			}
		}
	}
}

func (s scope) checkEngine(engine, name string) {
	if !s.first("engine", name) {
		return
	}
	if resolved, info, usable := s.usableSocket(name); usable {
		s.add(declared.AccessDockerSocket, resolved, 0, "controls "+engine+" through its socket, as "+s.whyWritable(info))
	}
}

func (t *tree) usableSocket(name string) (resolved string, info hostfs.Info, usable bool) {
	resolved, info, found := t.stat(name)
	return resolved, info, found && info.IsSocket() && t.can(hostfs.Write, resolved)
}

func (t *tree) whyWritable(info hostfs.Info) string {
	const byOthers = 0o002
	switch {
	case t.account.UID == 0:
		return "it is root"
	case info.UID == t.account.UID:
		return "it owns the socket"
	case t.joined[info.GID] != "":
		return t.membership(info.GID)
	case info.Mode&byOthers != 0:
		return "anyone may write to the socket"
	}
	return "an ACL lets it write to the socket"
}
