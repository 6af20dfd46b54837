package gateway

import (
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/secret/classify"
)

// A Service is a guess at what a key opens, as the words of its name and kind that say more than "key".
type Service []string

var (
	plainWords = strings.Fields(`access account admin another api app auth authorization basic bearer bot client credential credentials dev env fine grained header
		id in json key keys login mcp oauth pass password pat personal private prod production read refresh secret server service signing staging token toml uri url user v write x yaml`)
	// otherNames has what the tools of a service may be called instead.
	otherNames = map[string][]string{
		"dd": {"datadog"}, "gh": {"github"}, "gl": {"gitlab"}, "pd": {"pagerduty"}, "hf": {"huggingface"}, "gcp": {"google", "gcloud"},
		"kubectl": kubernetes, "kubeconfig": kubernetes, "kube": kubernetes, "kubernetes": kubernetes, "atlassian": {"jira", "confluence"},
		"database": databases, "db": databases, "pg": databases, "pgpassword": databases, "postgres": databases, "mysql": databases,
	}
	kubernetes = []string{"kubernetes", "k8s", "kubectl"}
	databases  = []string{"database", "sql", "postgres", "mysql", "db"}
)

// ServiceOf guesses from a key's name and kind.
func ServiceOf(name, kind string) (service Service) {
	name, _, _ = strings.Cut(name, " in ") // a label's place is no service
	vendor, _, _ := strings.Cut(kind, "-")
	for _, word := range classify.Words(vendor + " " + name) {
		if len(word) < 2 || slices.Contains(plainWords, word) || classify.HasDigit(word) {
			continue
		}
		for _, word := range append(slices.Clone(otherNames[word]), word) {
			if !slices.Contains(service, word) {
				service = append(service, word)
			}
		}
	}
	return service
}

// Is reports whether two keys seem to open one service. One shared word is too little: it may be the company's name.
func (s Service) Is(other Service) bool {
	within := func(a, b Service) bool {
		return len(a) > 0 && !slices.ContainsFunc(a, func(word string) bool { return !slices.Contains(b, word) })
	}
	return within(s, other) || within(other, s)
}

func (s Service) isNamedIn(other []string) bool {
	return slices.ContainsFunc(s, func(word string) bool { return slices.Contains(other, word) })
}

// Matching returns the read-only tools that name the service. Those with it in their names come first, and then those that need fewest arguments.
func (s Service) Matching(tools []Tool) []Tool {
	names := func(text string) bool {
		// Words would cut "GitHub" and "k8s" apart.
		whole := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
		return s.isNamedIn(whole) || s.isNamedIn(classify.Words(text))
	}
	cost := func(t Tool) int {
		const onlyDescribed = 1000
		return len(t.Required()) + map[bool]int{false: onlyDescribed}[names(t.Name)]
	}
	tools = slices.DeleteFunc(slices.Clone(tools), func(t Tool) bool { return !t.ReadOnly || !names(t.Name) && !names(t.Description) })
	slices.SortStableFunc(tools, func(a, b Tool) int { return cost(a) - cost(b) })
	return tools
}

// Required returns the arguments that a call must give.
func (t Tool) Required() []Argument {
	return slices.DeleteFunc(slices.Clone(t.Arguments), func(a Argument) bool { return !a.Required })
}
