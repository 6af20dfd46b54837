package hostfs

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

var errTooManyAccounts = gapcode.Errorf(gapcode.Limit, "/etc/passwd or /etc/group has more than %d MiB; the rest was not read", limits.AccountFile>>20)

// An Account is a line of /etc/passwd, with the groups that /etc/group adds.
type Account struct {
	Name, Home string
	UID        uint32
	Groups     []uint32
}

// AccountWithID returns the first of accounts that has uid, or else one that is named by that number.
func AccountWithID(accounts []Account, uid uint32) Account {
	for _, account := range accounts {
		if account.UID == uid {
			return account
		}
	}
	return Account{Name: strconv.FormatUint(uint64(uid), 10), UID: uid}
}

// Accounts reads the root's own account files; os/user would ask this machine's.
// Of files that are too large, it returns the first accounts and an error.
func (fs *FS) Accounts() ([]Account, error) {
	passwd, err := fs.readAccountFile("/etc/passwd")
	if err != nil && !errors.Is(err, errTooManyAccounts) {
		return nil, err
	}
	memberships := map[string][]uint32{}
	groups, groupErr := fs.readAccountFile("/etc/group")
	if errors.Is(groupErr, errTooManyAccounts) { // a walk of /etc reports any other failure
		err = groupErr
	}
	for _, fields := range records(groups, 4) {
		for member := range strings.SplitSeq(fields[3], ",") {
			memberships[member] = append(memberships[member], number(fields[2]))
		}
	}
	var accounts []Account
	for _, fields := range records(passwd, 6) {
		groups := append(slices.Clone(memberships[fields[0]]), number(fields[3]))
		accounts = append(accounts, Account{fields[0], fields[5], number(fields[2]), groups})
	}
	return accounts, err
}

// GroupIDs reads the id of each group in the root's own /etc/group.
func (fs *FS) GroupIDs() (map[string]uint32, error) {
	groups, err := fs.readAccountFile("/etc/group")
	ids := map[string]uint32{}
	for _, fields := range slices.Backward(records(groups, 3)) { // the first of a name counts
		ids[fields[0]] = number(fields[2])
	}
	return ids, err
}

func (fs *FS) readAccountFile(name string) ([]byte, error) {
	data, err := fs.ReadFile(name, limits.AccountFile+1)
	if err == nil && len(data) > limits.AccountFile {
		err = errTooManyAccounts
	}
	return data, err
}

func records(data []byte, least int) (all [][]string) {
	for line := range strings.Lines(string(data)) {
		if fields := strings.Split(strings.TrimSpace(line), ":"); len(fields) >= least && !strings.HasPrefix(line, "#") {
			all = append(all, fields)
		}
	}
	return all
}

// number gives an id that nobody has for a field that is none.
func number(field string) uint32 {
	n, err := strconv.ParseUint(field, 10, 32)
	if err != nil {
		return ^uint32(0)
	}
	return uint32(n)
}
