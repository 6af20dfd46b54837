package runtimes

import "github.com/keysweep/keysweep/internal/formats"

var _ = add(Profile{
	Name: "crush", Title: "Crush",
	Programs: "crush", NPM: "@charmland/crush",
	SharedName: true, // with a shell
	Confirm:    func(c Command) bool { return c.hasFlag("--yolo") },
	State:      ".config/crush/crush.json .config/crush/crushrc .local/share/crush/crush.json .local/share/crush/projects.json",
	Settings: []string{
		".../.crush.json", ".../crush.json",
		"${CRUSH_GLOBAL_DATA}/crush.json", "${XDG_DATA_HOME:-~/.local/share}/crush/crush.json",
		"${CRUSH_GLOBAL_CONFIG}/crush.json", "${XDG_CONFIG_HOME:-~/.config}/crush/crush.json", "/etc/crush/crush.json",
	},
	ServersAt:      "mcp",
	PromptSwitches: []Toggle{{Flag: "--yolo -y run"}},

	Files: []File{
		{Path: "{crush,.crush}.json", MovedBy: "CRUSH_GLOBAL_CONFIG=.config/crush CRUSH_GLOBAL_DATA=.local/share/crush", Role: config},
		{Path: "{crushrc,.crushrc}", Role: config, Format: formats.Shell},
		{Path: "{crush.db,crush.db-wal,crush.db-shm,crush.db-journal}", Role: transcript},
	},
	Upward:     "crush.json .crush.json crushrc .crushrc",
	ModelKeyAt: "providers.",
})
