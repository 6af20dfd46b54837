package doppler

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
)

// allPages goes on until a page is empty: an answer has no total, and a page may be shorter than was asked.
func allPages[T any](ctx context.Context, c *Client, path string, query url.Values, broken func(T) bool) (all []T, err error) {
	for page := 1; page <= mostPages; page++ {
		query.Set("page", strconv.Itoa(page))
		query.Set("per_page", strconv.Itoa(perPage))
		var answer struct{ Projects, Configs []T }
		if err := c.get(ctx, path, query, &answer); err != nil {
			return nil, err
		}
		items := slices.Concat(answer.Projects, answer.Configs)
		switch {
		case answer.Projects == nil && answer.Configs == nil, slices.ContainsFunc(items, broken):
			return nil, errMalformed
		case len(items) == 0:
			return all, nil
		}
		all = append(all, items...)
	}
	return nil, fmt.Errorf("the list does not end within %d pages; check the API's address", mostPages)
}

func (c *Client) configs(ctx context.Context, query url.Values) ([]*place, error) {
	return allPages(ctx, c, "/v3/configs", query, func(p *place) bool { return !p.isWhole() })
}
