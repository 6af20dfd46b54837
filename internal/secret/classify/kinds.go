package classify

// The kinds of a secret that has no known shape.
const (
	KindPassword = "password"
	KindSecret   = "secret"
)

// IsGenericKind reports whether kind says no more than that a value is a secret.
func IsGenericKind(kind string) bool {
	return kind == "" || kind == KindSecret || kind == KindPassword
}
