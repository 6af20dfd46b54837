package issuer_test

import (
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/issuer"
	"github.com/keysweep/keysweep/internal/issuer/issuertest"
)

func TestPair(t *testing.T) {
	aws := issuertest.New("aws")
	key, other, temporary := aws.Issue(), aws.Issue(), aws.IssueLike("ASIA")
	fill := strings.NewReplacer(
		"<id>", key.ID.Reveal(), "<secret>", key.Value.Reveal(), "<id2>", other.ID.Reveal(), "<secret2>", other.Value.Reveal(),
		"<asia>", temporary.ID.Reveal(), "<session>", temporary.Session.Reveal(),
	).Replace
	for name, c := range map[string]struct{ text, id, session string }{
		"profiles":        {"[a]\naws_access_key_id = <id2>\naws_secret_access_key = <secret2>\n[b]\naws_secret_access_key = <secret>\naws_access_key_id = <id>\n", "<id>", ""},
		"config, CRLF":    {"# c\r\n[profile a]\r\naws_access_key_id=<asia>\r\naws_secret_access_key=<secret>\r\naws_session_token=<session>\r\n", "<asia>", "<session>"},
		"odd profile":     {"[123456789012_Admin@x]\naws_access_key_id=<id>\naws_secret_access_key=<secret>\n[b]\naws_access_key_id=<id2>\n", "<id>", ""},
		"s3cfg":           {"[default]\naccess_key = <id>\nsecret_key = <secret>\n", "<id>", ""},
		"dotenv":          {"SECRET_KEY=x\nAWS_ACCESS_KEY_ID=<id>\nAWS_SECRET_ACCESS_KEY=\"<secret>\"\nAWS_SESSION_TOKEN=<session>\n", "<id>", ""},
		"prefixes":        {"A_AWS_ACCESS_KEY_ID=<id2>\nB_AWS_ACCESS_KEY_ID=<id>\nA_AWS_SECRET_ACCESS_KEY=<secret2>\nB_AWS_SECRET_ACCESS_KEY=<secret>\n", "<id>", ""},
		"shell":           {"if true; then\n  export AWS_ACCESS_KEY_ID='<id>' AWS_SECRET_ACCESS_KEY=<secret>\nfi\n", "<id>", ""},
		"command":         {"#!/bin/sh\nAWS_ACCESS_KEY_ID=<id> AWS_SECRET_ACCESS_KEY=<secret> aws s3 ls\n", "<id>", ""},
		"environment":     {"AWS_SESSION_TOKEN=<session>\x00AWS_SECRET_ACCESS_KEY=<secret>\x00AWS_ACCESS_KEY_ID=<asia>\x00", "<asia>", "<session>"},
		"JSON":            {`{"Credentials":{"AccessKeyId":"<asia>","SecretAccessKey":"<secret>","SessionToken":"<session>"}}`, "<asia>", "<session>"},
		"JSON list":       {`[{"accessKeyId":"<id2>","secretAccessKey":"<secret2>"},{"secretAccessKey":"<secret>","accessKeyId":"<id>"}]`, "<id>", ""},
		"YAML":            {"name: x\na:\n  access_key_id: <id>\n  secret_access_key: <secret>\nb:\n  access_key_id: <id2>\n", "<id>", ""},
		"Compose":         {"services:\n  a:\n    environment:\n      - AWS_ACCESS_KEY_ID=<id>\n      - AWS_SECRET_ACCESS_KEY=<secret>\n  b:\n    environment:\n      - AWS_ACCESS_KEY_ID=<id2>\n", "<id>", ""},
		"unit":            {"[Service]\nEnvironment=AWS_ACCESS_KEY_ID=<id>\nEnvironment=\"AWS_SECRET_ACCESS_KEY=<secret>\"\n", "<id>", ""},
		"MCP servers":     {`{"mcpServers":{"a":{"env":{"AWS_ACCESS_KEY_ID":"<id>","AWS_SECRET_ACCESS_KEY":"<secret>"}},"b":{"env":{"AWS_ACCESS_KEY_ID":"<id2>"}}}}`, "<id>", ""},
		"manifests":       {"env:\n- {name: AWS_ACCESS_KEY_ID, value: <id2>}\n---\nenv:\n- {name: AWS_ACCESS_KEY_ID, value: <id>}\n- {name: AWS_SECRET_ACCESS_KEY, value: <secret>}\n", "<id>", ""},
		"CSV":             {"Access key ID,Secret access key\n<id2>,<secret2>\n<id>,<secret>\n", "<id>", ""},
		"old id, comment": {"#AWS_ACCESS_KEY_ID=<id2>\nAWS_ACCESS_KEY_ID=<id>\nAWS_SECRET_ACCESS_KEY=<secret>\n", "<id>", ""},
		"two sessions":    {"AWS_ACCESS_KEY_ID=<asia>\nAWS_SECRET_ACCESS_KEY=<secret>\nAWS_SESSION_TOKEN=<session>\nAWS_SESSION_TOKEN=x\n", "<asia>", ""},

		"another profile's id": {text: "[a]\naws_access_key_id=<id2>\n[b]\naws_secret_access_key=<secret>\n"},
		"odd profiles":         {text: "[1]\naws_access_key_id=<id2>\n[2]\naws_secret_access_key=<secret>\n"},
		"another object's id":  {text: `{"a":{"AccessKeyId":"<id2>"},"b":{"SecretAccessKey":"<secret>"}}`},
		"another name's id":    {text: "A_ACCESS_KEY_ID=<id2>\nB_SECRET_ACCESS_KEY=<secret>\n"},
		"two ids":              {text: "AWS_ACCESS_KEY_ID=<id>\nAWS_SECRET_ACCESS_KEY=<secret>\nAWS_ACCESS_KEY_ID=<id2>\n"},
		"two secrets":          {text: "AWS_ACCESS_KEY_ID=<id2>\nAWS_SECRET_ACCESS_KEY=<secret2>\nAWS_SECRET_ACCESS_KEY=<secret>\n"},
		"profiles disagree":    {text: "[a]\naws_access_key_id=<id>\naws_secret_access_key=<secret>\n[b]\naws_access_key_id=<id2>\naws_secret_access_key=<secret>\n"},
		"a computed id":        {text: "export AWS_ACCESS_KEY_ID=<id2>\nexport AWS_ACCESS_KEY_ID=$NEW\nexport AWS_SECRET_ACCESS_KEY=<secret>\n"},
		"old secret, comment":  {text: "AWS_ACCESS_KEY_ID=<id2>\n#AWS_SECRET_ACCESS_KEY=<secret>\nAWS_SECRET_ACCESS_KEY=<secret2>\n"},
		"not AWS's id":         {text: "AWS_ACCESS_KEY_ID=minio\nAWS_SECRET_ACCESS_KEY=<secret>\n"},
		"a row of pairs":       {text: "<secret2>,<id2>,<secret>,<id>\n"},
		"two documents":        {text: "access_key_id: <id2>\n---\nsecret_access_key: <secret>\n"},
		"two JSON lines":       {text: `{"AccessKeyId":"<id2>"}` + "\n" + `{"SecretAccessKey":"<secret>"}`},
		"two commands":         {text: "docker run -e AWS_ACCESS_KEY_ID=<id2> a\ndocker run -e AWS_ACCESS_KEY_ID=<id> -e AWS_SECRET_ACCESS_KEY=<secret> b\n"},
		"prose":                {text: "the id was <id2>, and then the secret <secret> came\n"},
		"empty":                {},
	} {
		id, session := issuer.Pair([]byte(fill(c.text)), key.Value)
		if id.Reveal() != fill(c.id) || session.Reveal() != fill(c.session) {
			t.Errorf("%s: got %q and %q, want %q and %q", name, id.Reveal(), session.Reveal(), c.id, c.session)
		}
	}
}
