package runtimes

// ClaudeSDK has no program of its own: it is any program that drives Claude Code.
var ClaudeSDK = add(Profile{
	Name: "claude-agent-sdk", Title: "Claude Agent SDK",

	Files: []File{
		{Path: "claude-resume-*/**", Role: cache},
	},
})
