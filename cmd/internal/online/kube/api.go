package kube

import (
	"context"
	"strconv"
	"strings"
)

const (
	authentication = "authentication.k8s.io"
	authorization  = "authorization.k8s.io"
)

// selfReview asks a question of one kind about the caller. The server stores nothing of it.
func selfReview[Status any](ctx context.Context, c *client, group, kind string, spec map[string]any) (Status, error) {
	question := map[string]any{"apiVersion": group + "/v1", "kind": kind}
	if spec != nil {
		question["spec"] = spec
	}
	var answer struct {
		Kind   string
		Status Status
	}
	err := c.call(ctx, "apis/"+group+"/v1/"+strings.ToLower(kind)+"s", "", question, &answer)
	if err == nil && answer.Kind != kind {
		err = errStrange
	}
	return answer.Status, err
}

type user struct {
	Username string
	Groups   []string
}

func (c *client) whoAmI(ctx context.Context) (user, error) {
	answer, err := selfReview[struct{ UserInfo user }](ctx, c, authentication, "SelfSubjectReview", nil)
	if err == nil && answer.UserInfo.Username == "" {
		err = errStrange
	}
	return answer.UserInfo, err
}

type rule struct {
	Verbs, APIGroups, Resources, ResourceNames, NonResourceURLs []string
}

type ruleList struct {
	ResourceRules, NonResourceRules []rule
	Incomplete                      *bool
	EvaluationError                 string
}

// rulesIn returns the grants in one namespace, mixed with the cluster-wide ones.
func (c *client) rulesIn(ctx context.Context, namespace string) (ruleList, error) {
	list, err := selfReview[ruleList](ctx, c, authorization, "SelfSubjectRulesReview", map[string]any{"namespace": namespace})
	if err == nil && list.Incomplete == nil {
		err = errStrange
	}
	return list, err
}

// may asks about one right. A no leaves room for a narrower grant.
func (c *client) may(ctx context.Context, r right, namespace string) (bool, error) {
	resource, subresource, _ := strings.Cut(r.resource, "/")
	answer, err := selfReview[struct{ Allowed bool }](ctx, c, authorization, "SelfSubjectAccessReview", map[string]any{
		"resourceAttributes": map[string]string{"verb": r.verb, "group": r.group, "resource": resource, "subresource": subresource, "namespace": namespace},
	})
	return answer.Allowed && err == nil, err
}

// namespaces returns at most limit names, and whether there are more.
func (c *client) namespaces(ctx context.Context, limit int) (names []string, more bool, err error) {
	var answer struct {
		Kind     string
		Metadata struct{ Continue string }
		Items    []struct{ Metadata struct{ Name string } }
	}
	if err := c.call(ctx, "api/v1/namespaces", "limit="+strconv.Itoa(limit), nil, &answer); err != nil {
		return nil, false, err
	}
	// Every cluster has some.
	if answer.Kind != "NamespaceList" || len(answer.Items) == 0 {
		return nil, false, errStrange
	}
	for _, item := range answer.Items[:min(len(answer.Items), limit)] {
		names = append(names, item.Metadata.Name)
	}
	return names, answer.Metadata.Continue != "" || len(answer.Items) > limit, nil
}
