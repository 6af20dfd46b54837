package issuer

import (
	"context"
	"crypto/sha256"
	"encoding/xml"
	"net/http"
	"net/url"
	"strings"

	"github.com/aws/smithy-go/aws-http-auth/credentials"
	"github.com/aws/smithy-go/aws-http-auth/sigv4"
)

var aws = service{
	name: "aws", title: "AWS", elsewhere: "another partition", address: "https://sts.amazonaws.com",
	plainShape: awsSecret,
	check:      checkAWS, revoke: deactivateAWS, terms: awsTerms,
}

var (
	awsSecret   = whole(`[A-Za-z0-9/+]{40}`)
	awsID       = whole(`A[KS]IA[A-Z0-9]{16}`)
	regionalSTS = whole(`sts(?:-fips)?\.([a-z0-9-]+)\.amazonaws\.com(?:\.cn)?`)
)

const noKeyID = "checking an AWS secret needs its access key id, and no id was found that clearly belongs to it"

func isTemporary(id string) bool { return strings.HasPrefix(id, "ASIA") }

// awsEndpoint gives the address and signing region of "sts" or "iam". IAM has
// one address in each partition; a site that is not AWS's own serves both.
func awsEndpoint(base *url.URL, api string) (address *url.URL, region string) {
	region = "us-east-1"
	regional := regionalSTS().FindStringSubmatch(base.Host)
	if regional != nil {
		region = regional[1]
	}
	host := func(name string) *url.URL { return &url.URL{Scheme: "https", Host: name, Path: "/"} }
	switch {
	case api == "sts", regional == nil && base.Host != "sts.amazonaws.com":
		root := *base
		root.Path = strings.TrimRight(root.Path, "/") + "/"
		return &root, region
	case strings.HasPrefix(region, "us-gov-"):
		return host("iam.us-gov.amazonaws.com"), "us-gov-west-1"
	case strings.HasPrefix(region, "cn-"):
		return host("iam.cn-north-1.amazonaws.com.cn"), "cn-north-1"
	}
	return host("iam.amazonaws.com"), "us-east-1"
}

type awsReply struct {
	XMLName xml.Name
	ARN     string `xml:"GetCallerIdentityResult>Arn"`
	Code    string `xml:"Error>Code"`
}

func callAWS(ctx context.Context, q *inquiry, api string, form url.Values) (awsReply, reply) {
	pair := credentials.Credentials{AccessKeyID: q.key.ID.Reveal(), SecretAccessKey: q.key.Value.Reveal()}
	if isTemporary(pair.AccessKeyID) { // with a stray session token, a live long-term key would read as dead
		pair.SessionToken = q.key.Session.Reveal()
	}
	address, region := awsEndpoint(q.base, api)
	data := []byte(form.Encode())
	hash := sha256.Sum256(data)
	request := newRequest(http.MethodPost, address, data)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded; charset=utf-8")
	if sigv4.New().SignRequest(&sigv4.SignRequestInput{Request: request, PayloadHash: hash[:], Credentials: pair, Service: api, Region: region}) != nil {
		return awsReply{}, reply{lost: "the request could not be signed"}
	}
	var body awsReply
	r := q.send(ctx, request)
	if xml.Unmarshal(r.body, &body) != nil {
		return awsReply{}, r
	}
	return body, r
}

func checkAWS(ctx context.Context, q *inquiry) Answer {
	temporary := isTemporary(q.key.ID.Reveal())
	switch {
	case !awsID().MatchString(q.key.ID.Reveal()):
		return unknown(noKeyID)
	case temporary && q.key.Session.Reveal() == "":
		return unknown("checking a temporary AWS key needs its session token, which was not found")
	}
	body, r := callAWS(ctx, q, "sts", url.Values{"Action": {"GetCallerIdentity"}, "Version": {"2011-06-15"}})
	switch {
	case r.status == http.StatusOK && body.ARN != "":
		answer := q.live(body.ARN)
		if temporary {
			answer.Why += "; this check would not show a policy that revokes its session"
		}
		return answer
	case temporary && body.Code == "ExpiredToken":
		return unknown("AWS says that the session token found beside this temporary key has expired")
	case temporary && body.Code == "InvalidClientTokenId":
		return unknown("AWS rejects this temporary key, but would also reject a live one with the wrong session token")
	case r.status == http.StatusForbidden && body.Code == "InvalidClientTokenId":
		return q.dead("an inactive or unknown key id")
	case body.Code == "SignatureDoesNotMatch":
		return unknown("AWS rejects the signature: the secret may belong to another key id, or this machine's clock may be wrong")
	case body.Code == "Throttling":
		return unknown("AWS is rate-limiting requests")
	}
	return q.unclear(r)
}

func deactivateAWS(ctx context.Context, q *inquiry) error {
	// With no user name, IAM acts on the user who signs.
	body, r := callAWS(ctx, q, "iam", url.Values{
		"Action": {"UpdateAccessKey"}, "Version": {"2010-05-08"}, "AccessKeyId": {q.key.ID.Reveal()}, "Status": {"Inactive"},
	})
	switch {
	case r.status == http.StatusOK && body.XMLName.Local == "UpdateAccessKeyResponse":
		return nil
	case body.Code == "AccessDenied":
		return refusal("the key is not allowed to deactivate itself; that needs iam:UpdateAccessKey on its own user")
	}
	return q.failure(r)
}

func awsTerms(key Credential, _ Site) (effects []string, obstacle string) {
	switch id := key.ID.Reveal(); {
	case !awsID().MatchString(id):
		return nil, noKeyID
	case isTemporary(id):
		return nil, "a temporary AWS key cannot be revoked by itself: it lasts until it expires, unless its role's sessions are revoked"
	}
	return []string{
		"the key is deactivated, not deleted, and only if it has iam:UpdateAccessKey on its own user",
		"temporary credentials made with it may work until they expire",
		"keysweep has no way back, but an administrator can activate the key again in IAM",
	}, ""
}
