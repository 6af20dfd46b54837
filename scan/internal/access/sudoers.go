package access

// A member is an item of a list of users, hosts or commands.
type member struct {
	// name is a command's program. arguments are only compared, never shown.
	name, arguments string
	negated         bool
	// quoted makes ALL, or an alias's name, an ordinary word.
	quoted bool
	// pinned says that a command has a digest, which the program may not match.
	pinned bool
}

// A runAs says whom a command may be run as.
type runAs struct{ users, groups []member }

// A rule is one command of a user specification, with all that it inherits.
type rule struct {
	origin
	users, hosts []member
	runAs
	command member
	// tag is "PASSWD", "NOPASSWD" or "".
	tag string
	// timed says that it has NOTBEFORE or NOTAFTER.
	timed bool
}

// An origin is where an entry stands.
type origin struct {
	file string
	line int
	// doubtful says that sudo may refuse the file, for its owner or mode.
	doubtful bool
}

// An option is one setting of a Defaults entry.
type option struct {
	origin
	// binding is the character after "Defaults", or "". members is the list after that.
	binding     string
	members     []member
	name, value string
	negated     bool
}

// A policy is what sudoers and its includes say, in order.
type policy struct {
	rules   []rule
	options []option
	// aliases are by their sort's first letter and their name, as in "UADMINS".
	aliases map[string][]member
}
