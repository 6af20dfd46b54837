package runtimes

import "github.com/keysweep/keysweep/internal/formats"

var _ = add(Profile{
	Name: "n8n", Title: "n8n",
	Programs: "n8n", NPM: "n8n",
	State: ".n8n/config .n8n/database.sqlite",

	Files: []File{
		{Path: ".n8n/config", MovedBy: "N8N_USER_FOLDER", Role: login, Format: formats.JSON, Kind: "n8n-encryption-key"},
	},
})
