package classify

import "testing"

func TestATemplateIsAReferenceWithoutItsClosingBraces(t *testing.T) {
	for value, want := range map[string]bool{
		"{{.Keys.GATEWAY_TOKEN}}": true,
		"{{.Keys.GATEWAY_TOKEN":   true,
		"{{vault_api_key":         true,
		"{{7q!w#e":                false,
		"{{q7!w#e":                false,
	} {
		if got := IsReference(value); got != want {
			t.Errorf("Reference(%q) = %v, want %v", value, got, want)
		}
	}
}
