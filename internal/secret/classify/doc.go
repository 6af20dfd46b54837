// Package classify judges names and values by their characters alone. Name says
// how likely a variable, field, flag or header is to hold a secret. The Is
// functions say whether a value was drawn at random, or is one of the things
// that stand where secrets do: a reference, a placeholder, a hash, or our filler.
package classify
