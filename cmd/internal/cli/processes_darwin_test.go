package cli

// The tests that start processes need Linux.

func nursery() {}
func holder()  {}
