package places

import (
	"path"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/host/runtimes"
)

// What a walk passes over, as the report words it.
const (
	InstalledCode = "installed code"
	Databases     = "database servers' tables"
	ImageLayers   = "container images"
	Programs      = "large programs and media files"
)

// skippedDirs are matched against the end of a folder's path. One with a marker
// is skipped only if it has that entry, since its name alone is too common.
var skippedDirs = append(codeOfRuntimes(), []skippedDir{
	{"node_modules", "", InstalledCode}, {"bower_components", "", InstalledCode}, {"site-packages", "", InstalledCode},
	{"dist-packages", "", InstalledCode}, {"__pycache__", "", InstalledCode}, {".mypy_cache", "", InstalledCode},
	{"vendor", "modules.txt", InstalledCode}, {"vendor", "autoload.php", InstalledCode}, {"vendor/bundle", "", InstalledCode},
	{"pkg/mod", "cache", InstalledCode}, {"go-build", "README", InstalledCode}, {"go/src", "runtime", InstalledCode}, {"go/test", "fixedbugs", InstalledCode},
	{".cargo/registry", "", InstalledCode}, {".cargo/git", "", InstalledCode}, {".rustup/toolchains", "", InstalledCode},
	{".npm/_cacache", "", InstalledCode}, {".cache/pip", "", InstalledCode}, {".cache/uv", "", InstalledCode}, {".cache/yarn", "", InstalledCode},
	{".cache/node-gyp", "", InstalledCode}, {".cache/ms-playwright", "", InstalledCode}, {".yarn/cache", "", InstalledCode},
	{"pnpm/store", "", InstalledCode}, {".pnpm-store", "", InstalledCode}, {".bun/install", "", InstalledCode},
	{".nvm/versions", "", InstalledCode}, {".pyenv/versions", "", InstalledCode}, {".rbenv/versions", "", InstalledCode},
	{"uv/python", "", InstalledCode}, {".m2/repository", "", InstalledCode}, {".gradle/caches", "", InstalledCode},
	{".terraform/providers", "", InstalledCode}, {".vscode/extensions", "", InstalledCode},
	{"var/cache/apt", "", InstalledCode}, {"var/lib/apt/lists", "", InstalledCode}, {"var/lib/dpkg", "", InstalledCode}, {"var/cache/dnf", "", InstalledCode},
	{"etc/conda/test-files", "", InstalledCode}, {"nix/store", "", InstalledCode}, {"var/lib/snapd/snaps", "", InstalledCode},
	{".vscode-server/bin", "", InstalledCode}, {".vscode-server/cli", "", InstalledCode},
	{".vscode-server/extensions", "", InstalledCode}, {"homebrew/Cellar", "", InstalledCode}, {"pkgs", "urls.txt", InstalledCode},
	{"docker/overlay2", "", ImageLayers}, {"docker/vfs", "", ImageLayers}, {"docker/buildkit", "", ImageLayers}, {"storage/overlay", "", ImageLayers},
	{"io.containerd.snapshotter.v1.overlayfs", "", ImageLayers}, {"io.containerd.content.v1.content", "", ImageLayers},
	{"mysql", "ibdata1", Databases}, {"mongodb", "WiredTiger", Databases},
}...)

type skippedDir struct{ suffix, marker, what string }

func codeOfRuntimes() (dirs []skippedDir) {
	for _, profile := range runtimes.All() {
		for suffix := range strings.FieldsSeq(profile.InstalledCode) {
			dirs = append(dirs, skippedDir{suffix, "", InstalledCode})
		}
	}
	return dirs
}

// SkippedDir says as what a walk passes over the folder dir, or "" to enter it.
// has and parentHas report whether it and its parent have an entry.
func SkippedDir(dir string, has, parentHas func(name string) bool) string {
	for _, skipped := range skippedDirs {
		if rest, ok := strings.CutSuffix(dir, skipped.suffix); ok && strings.HasSuffix(rest, "/") && (skipped.marker == "" || has(skipped.marker)) {
			return skipped.what
		}
	}
	switch base := path.Base(dir); {
	case strings.HasPrefix(base, "python") && has("os.py"), slices.Contains([]string{"/bin", "/sbin", "/lib", "/lib64", "/boot"}, dir):
		return InstalledCode
	// Not all of a conda environment: people put keys in its etc/conda/activate.d and conda-meta/state.
	case (base == "lib" || base == "share" || base == "include") && parentHas("conda-meta"):
		return InstalledCode
	case (base == "base" || base == "pg_wal") && parentHas("PG_VERSION"):
		return Databases
	}
	return ""
}

var systemTrees = []string{
	"/bin", "/sbin", "/lib", "/lib64", "/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib64", "/usr/libexec",
	"/usr/share", "/usr/include", "/proc", "/sys", "/nix/store", "/System", "/Applications",
}

// InSystem reports whether name is in one of the distribution's own trees.
func InSystem(name string) bool {
	return slices.ContainsFunc(systemTrees, func(tree string) bool { return Within(name, tree) })
}

// OfDistribution reports whether dir is one of the system's own trees, on the machine or, if inImages, in a layer.
func OfDistribution(dir string, inImages bool) bool {
	for _, top := range []string{"/diff/usr/", "/fs/usr/"} {
		if _, inLayer, ok := strings.Cut(dir, top); ok && inImages {
			dir = "/usr/" + inLayer
		}
	}
	return slices.Contains(systemTrees, dir) && Within(dir, "/usr") || dir == "/usr/games" || dir == "/usr/lib32" || dir == "/System" ||
		path.Dir(dir) == "/usr/src" && strings.HasPrefix(path.Base(dir), "linux-")
}

// IsSystemTree reports whether dir is the top of a large part of the system. A service
// account, a variable or a link may name it, and that is no reason to walk it.
func IsSystemTree(dir string) bool {
	return slices.Contains(systemTrees, dir) ||
		slices.Contains([]string{"/", "/usr", "/usr/local", "/usr/games", "/usr/src", "/var", "/var/lib", "/var/log", "/var/cache", "/dev", "/snap", "/nix"}, dir)
}

// IsSharedFolder reports whether dir holds the files of many programs, so that naming it makes none of them one's own.
func IsSharedFolder(dir string) bool {
	return IsSystemTree(dir) || dir != "/root" && dir != "/var/root" && slices.Contains(Roots(), dir)
}

// Within reports whether name is dir or lies under it. Both are clean and absolute.
func Within(name, dir string) bool {
	rest, ok := strings.CutPrefix(name, dir)
	return ok && (rest == "" || rest[0] == '/' || dir == "/")
}
