package hostfs

import (
	"strings"
	"testing"
)

// Whoever may mount, with FUSE or in a namespace, chooses the mount's path.
func FuzzMountsAndAccounts(f *testing.F) {
	f.Add("a - b\\040\n", "a:x:1:2::/home/a:/bin/sh\r\n#b:::::\n")
	f.Add("home\r\u00a0x", "")
	escape := strings.NewReplacer(" ", `\040`, "\t", `\011`, "\n", `\012`, `\`, `\134`)
	f.Fuzz(func(t *testing.T, name, passwd string) {
		mounts := ParseMounts("1 2 0:3 / /" + escape.Replace(name) + " rw shared:1 - fuse.x source rw\n")
		if len(mounts) != 1 || mounts[0] != (Mount{"/" + name, "fuse.x"}) {
			t.Errorf("got %q", mounts)
		}
		if all := records([]byte(passwd+"\nlast:x:1:2::/:\n"), 6); all[len(all)-1][0] != "last" {
			t.Errorf("got %q", all)
		}
	})
}
