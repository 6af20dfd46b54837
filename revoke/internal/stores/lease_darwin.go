package stores

import "os"

// isOpenElsewhere cannot tell without leases. SQLite's locks still show each connection to a database with a log.
func isOpenElsewhere(*os.File) bool { return false }
