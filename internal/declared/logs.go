package declared

import "time"

// LogFormats are the gateways whose logs need no mapping. The first is the default.
var LogFormats = []string{"reference", "agentgateway", "toolhive"}

// A LogMapping says how to read a gateway's JSON lines. What it leaves out is as Format has it.
type LogMapping struct {
	Format string
	// Each of these lists fields by their dotted paths. The first that a line has counts.
	Time, Agent, Requester, Approver, Server, Tool, Permit, Status []string
	// A line is of the first of these kinds that it matches.
	Denied, Allowed, Other, Ran LinePatterns
	// Failed tells which of the lines that ran are failures.
	Failed LinePatterns
	// Names has the inventory's name for each agent that the logs call otherwise.
	Names map[string]string
	// InFlight is the longest time from a call's decision to the line that says that it ran.
	InFlight time.Duration
}

// LinePatterns match a line if one of them does, with all of its fields.
type LinePatterns = []map[string]string
