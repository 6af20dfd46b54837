package decide

import (
	"fmt"
	"time"
)

// Approve lets the requester of a denied call make that same call once. slackUser
// has pressed its button. It returns who approved what, in words.
func (d *Decider) Approve(id, slackUser string, now time.Time) (string, error) {
	wish, waiting := d.approvals.find(id, now)
	if !waiting {
		return "", d.record(Entry{}, deny("no such request is waiting"), now)
	}
	entry := Entry{Decision: "approved", Agent: wish.agent, Requester: wish.requester, Tool: wish.Tool, Call: wish.Digest()}
	var err error
	entry.Approver, err = d.approver(wish, slackUser)
	if err := d.record(entry, err, now); err != nil {
		return "", err
	}
	d.approvals.grant(wish, id, entry.Approver)
	return fmt.Sprintf("%s: %s may make that call of %s once", entry.Approver, wish.requester, wish.Tool), nil
}

func (d *Decider) approver(w wish, slackUser string) (string, error) {
	policy, err := d.Policy()
	if err != nil {
		return "", fmt.Errorf("the policy cannot be read: %w", err)
	}
	if _, known := policy.Agents[w.agent]; !known {
		return "", deny("%s is no longer an agent", w.agent)
	}
	person, known := policy.Slack[slackUser]
	switch {
	case !known:
		return "", deny("that Slack user is not in the policy")
	case person == w.requester:
		return person, deny("nobody may approve their own request")
	case !policy.mayApprove(person, w.Tool):
		return person, deny("%s may not approve %s", person, w.Tool)
	}
	return person, nil
}
