//go:build thirdparty

package deploy_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/keysweep/keysweep/internal/testkit/certtest"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/kubetest"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

type object = map[string]any

// manifest returns the objects of keysweep.yaml by kind.
func manifest(t *testing.T) map[string]object {
	objects := map[string]object{}
	for decoder := yaml.NewDecoder(strings.NewReader(read(t, "kubernetes/keysweep.yaml"))); ; {
		var next object
		if err := decoder.Decode(&next); errors.Is(err, io.EOF) {
			return objects
		} else if err != nil {
			t.Fatal(err)
		}
		objects[next["kind"].(string)] = next
	}
}

func podSpec(t *testing.T) object {
	return manifest(t)["DaemonSet"]["spec"].(object)["template"].(object)["spec"].(object)
}

func TestAnAPIServerAdmitsTheDaemonSetAndItsPod(t *testing.T) {
	t.Parallel()
	// It refuses privileged containers, and unless a namespace says otherwise all that the baseline level does.
	h := fixture.New(t)
	h.Write("admission.yaml", `apiVersion: apiserver.config.k8s.io/v1
kind: AdmissionConfiguration
plugins:
  - name: PodSecurity
    configuration: {apiVersion: pod-security.admission.config.k8s.io/v1, kind: PodSecurityConfiguration, defaults: {enforce: baseline}}
`)
	server := kubetest.StartAPIServer(t, kubetest.StartEtcd(t), certtest.New(certtest.Options{Name: "authority"}), nil,
		"--allow-privileged=false", "--admission-control-config-file="+h.Path("admission.yaml"))
	create := func(path string, body object) string {
		t.Helper()
		stored, err := server.Send(http.MethodPost, path+"?fieldValidation=Strict", body)
		if err != nil {
			t.Fatal(err)
		}
		return string(stored)
	}
	objects := manifest(t)
	if len(objects) != 3 {
		t.Fatalf("the manifest has %d kinds of object, and this test knows three", len(objects))
	}
	create("/api/v1/namespaces", objects["Namespace"])
	create("/apis/networking.k8s.io/v1/namespaces/keysweep/networkpolicies", objects["NetworkPolicy"])
	create("/apis/apps/v1/namespaces/keysweep/daemonsets", objects["DaemonSet"])

	// What the controllers would do next.
	create("/api/v1/namespaces/keysweep/serviceaccounts", object{"metadata": object{"name": "default"}})
	pod := create("/api/v1/namespaces/keysweep/pods", object{"metadata": object{"name": "keysweep"}, "spec": podSpec(t)})
	if strings.Contains(pod, "serviceAccountToken") {
		t.Errorf("the pod was given a token: %s", pod)
	}
}

// A container has the fields of the manifest that a runtime is told of.
type container struct {
	Args []string
	Env  []struct {
		Name      string
		ValueFrom struct{ FieldRef struct{ FieldPath string } }
	}
	SecurityContext struct {
		RunAsUser, RunAsGroup                            int
		AllowPrivilegeEscalation, ReadOnlyRootFilesystem bool
		Capabilities                                     struct{ Add []string }
	}
	VolumeMounts []struct {
		Name, MountPath, SubPath, MountPropagation string
		ReadOnly                                   bool
	}
}

// A node plays the kubelet's part, and has runc start the DaemonSet's container.
type node struct {
	*host
	container
}

// holders each have a key that takes a capability to find.
const holders = `
cd /home/agent; chown -R agent .; chmod -R go= .
hold() { systemd-run --quiet --uid agent --service-type notify "$@"; }
wait='import os, socket, time; socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM).sendto(b"READY=1", os.environ["NOTIFY_SOCKET"]); time.sleep(3600)'
hold -p EnvironmentFile=/environment python3 -c "$wait"
hold -p StandardInput=file:/mapped python3 -c "import mmap, os; m = mmap.mmap(-1, 1 << 20); os.readv(0, [m]); os.close(0); m.madvise(mmap.MADV_DONTNEED); $wait"
hold -p StandardInput=file:/private -p TemporaryFileSystem=/srv:mode=777 python3 -c "import os; os.system('cat >/srv/.env'); os.close(0); $wait"
`

func newNode(t *testing.T) *node {
	s := newSite(t)
	n := &node{host: s.boot("node", "node-01")}
	data, err := json.Marshal(podSpec(t)["containers"].([]any)[0])
	n.Must(errors.Join(err, json.Unmarshal(data, &n.container)))
	n.Must(os.Link(s.Path("bin/keysweep"), n.Path("/pod/rootfs/usr/local/bin/keysweep")))
	n.Write("/pod/key/fingerprint.key", mint.Hex(64))
	n.Write("/pod/inventory/inventory.yaml", fleetInventory)
	n.Path("/pod/state/.keep")
	n.Plant("/home/agent/.env", "NOTION_API_TOKEN=<OPAQUE>\n")
	n.Plant("/environment", "SLACK_BOT_TOKEN=<SLACK>\n")
	n.Plant("/mapped", "<GH>\n")
	n.Plant("/private", "ANTHROPIC_API_KEY=<ANTHROPIC>\n")
	succeed(t, n.shell("mkdir /srv /mnt; mount --make-rshared /"+holders+"rm /environment /mapped /private"))
	return n
}

// nodeName is the node's in the cluster, and not its host name.
const nodeName = "pool-a-7"

// arguments has the container's variables expanded.
func (n *node) arguments() []string {
	args := slices.Clone(n.Args)
	for _, variable := range n.Env {
		if i := slices.Index(args, "$("+variable.Name+")"); i >= 0 && variable.ValueFrom.FieldRef.FieldPath == "spec.nodeName" {
			args[i] = nodeName
		}
	}
	return args
}

func (n *node) configure(capabilities []string, args ...string) {
	mounts := []object{
		{"destination": "/proc", "type": "proc", "source": "proc"},
		{"destination": "/dev", "type": "tmpfs", "source": "tmpfs", "options": []string{"mode=755"}},
	}
	for _, mount := range n.VolumeMounts {
		source, options := "/pod/"+mount.Name+"/"+mount.SubPath, []string{"rbind", "rprivate"}
		if mount.Name == "host" {
			source = "/"
		}
		if mount.MountPropagation == "HostToContainer" {
			options[1] = "rslave"
		}
		if mount.ReadOnly {
			options = append(options, "ro")
		}
		mounts = append(mounts, object{"destination": mount.MountPath, "type": "bind", "source": source, "options": options})
	}
	var names []string
	for _, name := range capabilities {
		names = append(names, "CAP_"+name)
	}
	security := n.SecurityContext
	config, err := json.Marshal(object{
		"ociVersion": "1.0.2", "mounts": mounts, "root": object{"path": "rootfs", "readonly": security.ReadOnlyRootFilesystem},
		"process": object{
			"args": append([]string{"keysweep"}, args...), "env": []string{"PATH=/usr/local/bin"}, "cwd": "/",
			"user": object{"uid": security.RunAsUser, "gid": security.RunAsGroup}, "noNewPrivileges": !security.AllowPrivilegeEscalation,
			"capabilities": object{"bounding": names, "effective": names, "permitted": names},
		},
		"linux": object{"rootfsPropagation": "rslave", "namespaces": []object{{"type": "mount"}, {"type": "pid"}, {"type": "network"}, {"type": "ipc"}, {"type": "uts"}}},
	})
	n.Must(err)
	n.Write("/pod/config.json", string(config))
}

var (
	// scanArgs are those that the docs give for a node's report.
	scanArgs     = []string{"scan", "--root", "/host", "--host-name", nodeName, "--memory", "--format", "json"}
	plantedKinds = []string{"anthropic-api-key", "github-pat", "private-key", "secret", "slack-bot-token"}
)

func kindsAndGaps(t *testing.T, text string) (kinds []string, gaps int) {
	report := parseReport(t, text)
	for _, row := range report.Keys {
		if row.Count > 0 {
			kinds = append(kinds, row.Kind)
		}
	}
	slices.Sort(kinds)
	return kinds, len(report.Gaps)
}

func TestTheContainerSeesAllWithJustItsCapabilities(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	granted := n.SecurityContext.Capabilities.Add
	for _, needed := range granted {
		n.configure(slices.DeleteFunc(slices.Clone(granted), func(name string) bool { return name == needed }), scanArgs...)
		kinds, gaps := kindsAndGaps(t, exits(t, 1, n.shell("runc run --bundle /pod once")))
		if t.Logf("without %s: %d gaps, found %s", needed, gaps, kinds); gaps == 0 || len(kinds) >= len(plantedKinds) {
			t.Errorf("%s is not needed, or its lack is no gap", needed)
		}
	}

	n.configure(granted, n.arguments()...)
	succeed(t, n.shell("runc run --detach --bundle /pod keysweep </dev/null >/pod/log 2>&1"))
	logged := func(part string) {
		t.Helper()
		if !kubetest.Within(time.Minute, func() bool { return strings.Contains(read(t, n.Path("/pod/log")), part) }) {
			t.Fatalf("%q is not in the log:\n%s", part, read(t, n.Path("/pod/log")))
		}
	}
	logged(fmt.Sprintf(`"open":%d`, len(plantedKinds)-1)) // the host's key is expected
	logged(`"host":"` + nodeName + `"`)
	scan := "runc exec keysweep keysweep " + strings.Join(scanArgs, " ")
	text := exits(t, 1, n.shell(scan))
	if kinds, gaps := kindsAndGaps(t, text); gaps > 0 || !slices.Equal(kinds, plantedKinds) {
		t.Errorf("got %q and %d gaps, want %q and none:\n%s", kinds, gaps, plantedKinds, text)
	}
	has(t, text, `"host": "`+nodeName+`"`)

	n.Plant("/home/agent/new.env", "LATER_API_KEY=<OPAQUE>\n")
	logged("LATER_API_KEY")
	n.Plant("/disk", "MOUNTED_API_KEY=<OPAQUE>\n")
	has(t, exits(t, 1, n.shell("mkdir /opt; mount -t tmpfs none /opt; mv /disk /opt/.env; "+scan)), "MOUNTED_API_KEY")
	has(t, exits(t, 2, n.shell(scan+" --output /host/report.json 2>&1")), "read-only file system")
}
