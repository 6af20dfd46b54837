package runtimes

// SlackBot has no program of its own: it is any program that listens to Slack and has a model.
var SlackBot = add(Profile{
	Name: "slack-bot", Title: "Slack bot",
})
