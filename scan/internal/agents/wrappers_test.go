package agents

import "testing"

func TestAStoppedUnitIsSeenBehindItsWrappers(t *testing.T) {
	for service, want := range map[string]string{
		"User=agent\nExecStart=-/usr/bin/doppler run -p a -- claude --dangerously-skip-permissions": "agent claude-code",
		"User=agent\nExecStart=/usr/bin/doppler run --command 'codex exec x'":                       "agent codex",
		"User=agent\nExecStart=/bin/bash -lc 'cd /srv && exec op run -- codex exec x'":              "agent codex",
		"User=agent\nExecStart=/usr/bin/npx -y @google/gemini-cli@latest --yolo":                    "agent gemini-cli",
		"ExecStart=/usr/bin/sudo -H -u agent codex exec x":                                          "agent codex",
		"ExecStart=/usr/sbin/runuser -u agent -- codex exec x":                                      "agent codex",
		"ExecStart=/bin/su - agent -c 'codex exec x'":                                               "agent codex",
		"DynamicUser=yes\nExecStart=/usr/bin/codex exec x":                                          "bot codex",
		"ExecStart=/usr/bin/docker run image -- codex exec x":                                       "",
		"ExecStart=/usr/bin/doppler run -- backup codex":                                            "",
		"ExecStart=/bin/sh -c 'npm install codex'":                                                  "",
	} {
		t.Run(service, func(t *testing.T) {
			m := newMachine(t, files{"/etc/systemd/system/bot.service": "[Service]\n" + service + "\n"})
			if want == "" {
				m.expect()
			} else if m.expect(want + " bot.service []")[0].PromptsOff == "" {
				t.Error("its flags were not read")
			}
		})
	}
}
