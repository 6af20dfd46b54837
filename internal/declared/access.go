package declared

// The kinds of access. Inventories and reports hold these names.
const (
	AccessRoot             = "root"
	AccessSudo             = "sudo"
	AccessDockerSocket     = "docker-socket"
	AccessSSHAgent         = "ssh-agent"
	AccessKubeExec         = "kube-exec"
	AccessCredentialHelper = "credential-helper"
	AccessKeyringLogin     = "keyring-login"
	AccessForbiddenProgram = "forbidden-program"
	AccessDirectServer     = "direct-server"
)

// AccessKinds lists the kinds in the order in which a report lists them.
var AccessKinds = []string{AccessRoot, AccessSudo, AccessDockerSocket, AccessSSHAgent, AccessKubeExec, AccessCredentialHelper, AccessKeyringLogin, AccessForbiddenProgram, AccessDirectServer}
