//go:build !crashtest

package journal

func crashPoint() {}
