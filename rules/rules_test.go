package rules

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

var builtIn = sync.OnceValues(func() (*Set, error) { return New() })

func newSet(t testing.TB) *Set {
	set, err := builtIn()
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func valuesOf(matches []Match) (values []string) {
	for _, m := range matches {
		values = append(values, m.Value.Reveal())
	}
	return values
}

func TestShapesHaveTheirKindAndAreTakenWhole(t *testing.T) {
	for kind, value := range map[string]string{
		"github-pat": mint.GitHub(), "slack-bot-token": mint.SlackBot(), "jwt": mint.JWT(),
		"anthropic-api-key": mint.Anthropic("api03"), "anthropic-oauth-token": mint.Anthropic("oat01"), "anthropic-refresh-token": mint.Anthropic("ort01"),
		"doppler-cli-token": mint.Doppler("ct"), "doppler-service-token": mint.Doppler("st.prd"), "doppler-service-account-token": mint.Doppler("sa"),
		"vault-service-token": "hvs." + mint.Opaque(24), "google-refresh-token": "1//0" + mint.Opaque(98), "gitlab-pat": "glpat-" + mint.Opaque(17) + "x7Q",
		"github-app-token": "ghs_123_" + mint.JWT(), "private-key": strings.TrimSpace(mint.PEM("RSA PRIVATE KEY")),
	} {
		for _, context := range []string{"%s", "a %s b", `"%s"`, "<b>%s</b>", "(%s),", "\x00%s\x00", `\n%s\n`, "%s # gitleaks:allow"} {
			matches := newSet(t).Find(fmt.Appendf(nil, context, value))
			if len(matches) != 1 || matches[0].Kind != kind || matches[0].Value.Reveal() != value {
				t.Errorf("%s in %q: got %+v", kind, context, matches)
			}
		}
	}
}

func TestOpenBaosTokensAreTakenWithTheirNamespace(t *testing.T) {
	service, batch, namespace := "s."+mint.Opaque(24), "b.AAAAAQ"+mint.Opaque(130), "."+mint.Opaque(6)
	for value, kind := range map[string]string{
		service: "vault-service-token", service + namespace: "vault-service-token",
		batch: "vault-batch-token", batch + namespace: "vault-batch-token", "hv" + batch + namespace: "vault-batch-token",
	} {
		for _, context := range []string{"BAO_TOKEN=%s\n", "VAULT_TOKEN='%s'", "bao login %s", "for OpenBao, use %s now"} {
			matches := newSet(t).Find(fmt.Appendf(nil, context, value))
			if len(matches) != 1 || matches[0].Kind != kind || matches[0].Value.Reveal() != value {
				t.Errorf("a %s of %d characters in %q: got %+v", kind, len(value), context, matches)
			}
		}
	}
}

func jwtSample() string {
	parts := strings.Split(mint.JWT(), ".")
	parts[1] = base64.RawURLEncoding.EncodeToString([]byte(`{"sub":"1234567890","name":"John Doe","iat":1516239022}`))
	return strings.Join(parts, ".")
}

func TestFreeText(t *testing.T) {
	for _, template := range []string{
		"export A_TOKEN=<OPAQUE>", `{"client_secret": "<HEX>"}`, "password: <PASSWORD>", "-H 'X-Api-Key: <UUID>'", "Authorization: Basic <SHORT|login|base64>",
		"app --api-key <OPAQUE>", "amqp://u:<PASSWORD|percent>@h/v", "s3://id:<AWS>@bucket", "https://h/?a=1&access_token=<OPAQUE>&b=2",
		"Server=db;Password=<SHORT>;Timeout=5", `{\"token\":\"<OPAQUE>\"}`, "<GH|base64|base64>", "curl -u me:<SHORT> https://h", "key: |\n    <PEM|indent>",
		`setenv("db_password", "<OPAQUE>")`, `["-c", "app --token", "<OPAQUE>"]`, "https://<OPAQUE>@git.internal/repo",
		"arn:aws:iam::123456789012:user/a secret:<OPAQUE>", "warn:app:auth:db:secret:<OPAQUE>", "arn=arn:aws:s3:::b&client:secret=<OPAQUE>",
		"postgres://a.internal:5432,b.internal:5432,app:<PASSWORD|percent>@c.internal/db", "https://shop.internal/checkoutnow?token=<OPAQUE>",
		"redis://a.internal:6379,:<OPAQUE>@b.internal/0", "postgres://a.internal:5432,app:<OPAQUE>@b:5432/db", "postgres://10.0.0.1:5432,App:<OPAQUE>@10.0.0.2:5432/db",
		"https://www.paypal.com/checkoutnow?access_token=<OPAQUE>", "https://notpaypal.com/checkoutnow?token=<OPAQUE>",
		// None of these holds a key.
		"mysqldump --password >/backup/db2.sql", "mysqldump --password >>~/db2.sql;", "mysql --password 2>/dev/null",
		"https://one.example:123,foo:bar@two.example/path",
		"https://www.paypal.com/checkoutnow?token=<OPAQUE|decoy>", "https://www.sandbox.paypal.com/cgi-bin/webscr?cmd=_express-checkout&token=EC-<OPAQUE|decoy>",
		"--- PASS: TestParse/v2_Empty (0.00s)", "pass := &analysis.Pass{", "url.password = utf8Encode(password, true)", "token = os.Getenv(\"A_TOKEN\")",
		"print('A_TOKEN='+secrets.token_urlsafe(24))", "commit <HEX|decoy>", "cache_key: <HEX|decoy>", "next_page_token=<OPAQUE|decoy>", "Authorization: Bearer $TOKEN", "https://user:password@host",
		`"password"===e.type)||"textarea"===t`, "ownPass: !!ownPass", "type O<S extends PluginPass = PluginPass> = {", "['some random pass',\n '<OPAQUE|decoy>']",
		"https://h/graph/badge.svg?token=<OPAQUE|decoy>", "smp://<OPAQUE|decoy>@relay", "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("Aladdin:open sesame")),
		"CHANGE MASTER TO MASTER_PASSWORD='new3cret'", jwtSample(), "password:!0,range:!0,search:!0};function", "const fieldsPass = Object.entries(want).every(([k, v]) =>",
		`write([]byte("A_TOKEN="+m.secrets[0]), 0o600)`, "passphrase := strings.Join([]string{login.Token, login.Project}, sep)",
		"DbPassword:{},Region2:{},Port:{type:1}", "DbPassword:{}}}},Ec2Volume:{input:1}", "type MqttPassword = Buffer|Uint8Array|string;",
		"arn:aws:secretsmanager:us-west-2:123456789012:secret:prod/db/<OPAQUE|decoy>",
		"ghp_" + strings.Repeat("x", 36), "https://host:8443/a/b@c", "PWD=build2024Dir", "password: ********", "/etc/passwd: mysql:x:100:101:MySQL",
	} {
		text, want := fixture.Fill(template)
		if got := valuesOf(newSet(t).Find([]byte(text))); !slices.Equal(got, want) {
			t.Errorf("%q: found %d values, want %d and no other", template, len(got), len(want))
		}
	}
}

func TestAPasswordMayStartAsSomethingHarmlessDoes(t *testing.T) {
	tail := mint.Opaque(16)
	for format, password := range map[string]string{
		"https://jo.doe:%s@h/": "5432," + tail, "https://jo:%s@h/": "5432,a:" + tail, "smtp://jo.doe:%s@h/": "2024,Q" + tail + ":x",
		"smtp://jo.doe:%s@mail.internal:587/": "2024,ab:" + tail, "imap://jo.doe:%s@h/": "19,a" + strings.ToLower(tail) + ":Z",
		"app --password %s": ">" + tail + "#", "app --password '%s'": ">" + tail,
		"https://a.internal:%s@h/": "5432,b.internal:5432," + tail, "\x00z\x0apassword: %s and more words to fill it": "z!" + tail,
	} {
		if got := valuesOf(newSet(t).Find(fmt.Appendf(nil, format, password))); !slices.Equal(got, []string{password}) {
			t.Errorf("%q: found %d values, or not the whole password", format, len(got))
		}
	}
}

func TestASettingLowersTheBar(t *testing.T) {
	for _, c := range []struct {
		name, value string
		least       Setting
	}{
		{"password", mint.Password(), InText}, {"password", "hunter", InConfig}, {"apiKey", "sunflower", InVariable},
		{"password", "hunter.", InConfig}, {"password", "ｈｕｎｔｅｒ", InConfig},
		{"acme_key", mint.Hex(32), InVariable}, {"anything", "blue green", AsSecret},
	} {
		for setting := InText; setting <= AsSecret; setting++ {
			if found := newSet(t).FindField(Field{Name: c.name, Value: NewValue(c.value), Setting: setting}); (len(found) == 1) != (setting >= c.least) {
				t.Errorf("%s in setting %d: %d matches", c.name, setting, len(found))
			}
		}
	}
}

// The test for randomness is statistical, so a few values fail it. These bounds are the ones in the docs.
func TestHowOftenARandomValueIsMissedInFreeText(t *testing.T) {
	const draws = 2000
	for _, c := range []struct {
		alphabet     string
		length, most int
	}{{mint.Alnum, 16, draws / 50}, {mint.Alnum, 32, draws / 500}, {mint.Digits + "abcdef", 32, draws / 500}} {
		var text []byte
		for range draws {
			text = fmt.Appendf(text, "token: %s\n", mint.Chars(c.length, c.alphabet))
		}
		if missed := draws - len(newSet(t).Find(text)); missed > c.most {
			t.Errorf("missed %d of %d values of %d characters", missed, draws, c.length)
		}
	}
}

func TestAMatchPrintsNoValue(t *testing.T) {
	token := mint.GitHub()
	matches := newSet(t).Find([]byte(token))
	if printed := fmt.Sprintf("%v %+v %#v %q %x", matches, matches, matches, matches[0].Value, matches[0].Value); fixture.Leaked(printed, token) {
		t.Error("a value was printed")
	}
}

func FuzzFind(f *testing.F) {
	for _, template := range []string{"A_TOKEN=<OPAQUE>", "a://u:<AWS>@h", "<PEM|escape>", "<GH|base64>", "${K:-<GH>}"} {
		text, _ := fixture.Fill(template)
		f.Add("token", text)
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		for _, m := range newSet(t).FindInMemory([]byte(text), newKnown(t, nil)) {
			if m.Start < 0 || m.Start >= len(text) {
				t.Errorf("a match at %d in %d bytes of memory", m.Start, len(text))
			}
		}
		for _, m := range append(newSet(t).Find([]byte(text)), newSet(t).FindField(Field{Name: name, Value: NewValue(text), Setting: InVariable})...) {
			if m.Start < 0 || m.Start > m.End || m.End > len(text) || m.Value.Reveal() == "" {
				t.Errorf("a match from %d to %d in %d bytes", m.Start, m.End, len(text))
			}
		}
	})
}
