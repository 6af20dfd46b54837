package issuertest

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strings"

	"github.com/keysweep/keysweep/internal/issuer"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

// One address serves both STS and IAM.
var aws = dialect{
	usualPrefix: "AKIA",
	mint: func(prefix string) issuer.Credential {
		made := issuer.Credential{
			Kind: "aws-secret-access-key", Value: secret.New(mint.Opaque(13) + "/" + mint.Opaque(13) + "+" + mint.Opaque(12)),
			ID: secret.New(prefix + mint.Chars(16, mint.Upper+"234567")),
		}
		if prefix == "ASIA" {
			made.Session = secret.New(mint.Opaque(300) + "==")
		}
		return made
	},
	routes: map[string]func(*Server, *call) reply{"POST /": awsQuery},
}

func asXML(status int, format string, texts ...any) reply {
	return reply{status: status, header: map[string]string{"Content-Type": "text/xml"}, body: fmt.Sprintf(format, texts...)}
}

func awsError(status int, code string) reply {
	return asXML(status, `<ErrorResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><Error><Type>Sender</Type><Code>%s</Code></Error></ErrorResponse>`, code)
}

func (s *Server) admitID(id string) *key {
	for value, k := range s.keys {
		if k.ID.Reveal() == id {
			return s.admit(value)
		}
	}
	return nil
}

func awsQuery(s *Server, in *call) reply {
	signed, ok := readSignature(in)
	if !ok {
		return awsError(http.StatusBadRequest, "IncompleteSignature")
	}
	form, _ := url.ParseQuery(string(in.body)) // what does not parse names no action
	action := strings.Join([]string{signed.service, form.Get("Version"), form.Get("Action")}, " ")
	switch k := s.admitID(signed.id); {
	case k == nil || in.Header.Get("X-Amz-Security-Token") != k.Session.Reveal():
		return awsError(http.StatusForbidden, "InvalidClientTokenId")
	case k.restricted || !signed.holds(in, k.Value.Reveal()):
		return awsError(http.StatusForbidden, "SignatureDoesNotMatch")
	case action == "sts 2011-06-15 GetCallerIdentity":
		return asXML(http.StatusOK, `<GetCallerIdentityResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><GetCallerIdentityResult>`+
			`<Arn>arn:aws:iam::123456789012:user/%s</Arn></GetCallerIdentityResult></GetCallerIdentityResponse>`, html.EscapeString(s.owner))
	case action == "iam 2010-05-08 UpdateAccessKey" && form.Get("AccessKeyId") == signed.id && form.Get("Status") == "Inactive" && k.Session.Reveal() == "":
		return s.revoke(k.Value.Reveal(), asXML(http.StatusOK, `<UpdateAccessKeyResponse></UpdateAccessKeyResponse>`), awsError(http.StatusForbidden, "AccessDenied"))
	}
	return awsError(http.StatusBadRequest, "InvalidAction")
}
