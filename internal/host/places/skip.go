package places

import (
	"path"
	"slices"
	"strings"
)

// What a walk passes over, as the report words it.
const (
	Dependencies = "dependency trees"
	Databases    = "database servers' tables"
	ImageLayers  = "container images"
	Programs     = "large programs and media files"
	Compressed   = "compressed files"
)

// skippedDirs are matched against the end of a folder's path. One with a marker
// is skipped only if it has that entry, since its name alone is too common.
var skippedDirs = []struct{ suffix, marker, what string }{
	{"node_modules", "", Dependencies}, {"bower_components", "", Dependencies}, {"site-packages", "", Dependencies},
	{"dist-packages", "", Dependencies}, {"__pycache__", "", Dependencies}, {".mypy_cache", "", Dependencies},
	{"vendor", "modules.txt", Dependencies}, {"vendor", "autoload.php", Dependencies}, {"vendor/bundle", "", Dependencies},
	{"pkg/mod", "cache", Dependencies}, {"go-build", "README", Dependencies}, {"go/src", "runtime", Dependencies}, {"go/test", "fixedbugs", Dependencies},
	{".cargo/registry", "", Dependencies}, {".cargo/git", "", Dependencies}, {".rustup/toolchains", "", Dependencies},
	{".npm/_cacache", "", Dependencies}, {".cache/pip", "", Dependencies}, {".cache/uv", "", Dependencies}, {".cache/yarn", "", Dependencies},
	{".cache/node-gyp", "", Dependencies}, {".cache/ms-playwright", "", Dependencies}, {".yarn/cache", "", Dependencies},
	{"pnpm/store", "", Dependencies}, {".pnpm-store", "", Dependencies}, {".bun/install", "", Dependencies},
	{".nvm/versions", "", Dependencies}, {".pyenv/versions", "", Dependencies}, {".rbenv/versions", "", Dependencies},
	{"uv/python", "", Dependencies}, {".m2/repository", "", Dependencies}, {".gradle/caches", "", Dependencies},
	{".terraform/providers", "", Dependencies}, {".vscode/extensions", "", Dependencies}, {".cursor/extensions", "", Dependencies},
	{".vscode-server/extensions", "", Dependencies}, {"homebrew/Cellar", "", Dependencies}, {"pkgs", "urls.txt", Dependencies},
	{"docker/overlay2", "", ImageLayers}, {"storage/overlay", "", ImageLayers},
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
	case strings.HasPrefix(base, "python") && has("os.py"):
		return Dependencies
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

// OfDistribution reports whether dir is one of the system's own trees, on the machine or in a container's layer.
func OfDistribution(dir string) bool {
	if _, inLayer, ok := strings.Cut(dir, "/diff/usr/"); ok {
		dir = "/usr/" + inLayer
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
