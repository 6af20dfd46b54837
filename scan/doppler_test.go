package scan

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

const fallbackDir = "/home/agent/.doppler/fallback/"

// seal writes Doppler's layout with the standard library, apart from the code that reads it.
func seal(passphrase, plaintext, prefix string, rounds int) string {
	salt, nonce := mint.Bytes(8), mint.Bytes(12)
	key, _ := pbkdf2.Key(sha256.New, passphrase, salt, rounds, 32)
	block, _ := aes.NewCipher(key)
	gcm, _ := cipher.NewGCM(block)
	encode := hex.EncodeToString
	if strings.Contains(prefix, "base64") {
		encode = base64.StdEncoding.EncodeToString
	}
	return prefix + encode(salt) + "-" + encode(nonce) + "-" + encode(gcm.Seal(nil, nonce, []byte(plaintext), nil))
}

func sealQuickly(passphrase, plaintext string) string {
	return seal(passphrase, plaintext, "4:base64:10:", 10)
}

func cacheName(parts ...string) string {
	return fmt.Sprintf("%s.secrets-%x.json", fallbackDir, sha256.Sum256([]byte(strings.Join(parts, ":"))))
}

func TestDopplerCachesOpenWithWhatIsOnTheMachine(t *testing.T) {
	h := fixture.New(t)
	login, inHistory, inCache, passphrase := mint.Doppler("ct"), mint.Doppler("st.prd"), mint.Doppler("st.dev"), mint.Opaque(20)
	h.Write("/home/agent/.doppler/.doppler.yaml", "scoped:\n  /:\n    token: "+login+"\n  /app:\n    enclave.project: bot\n    enclave.config: prd\n")
	h.Write("/home/agent/.bash_history", "echo "+inHistory)
	h.Write("/etc/systemd/system/a.service", "[Service]\nEnvironment=DOPPLER_PASSPHRASE="+passphrase+
		"\nExecStart=/bin/doppler run -p jobs --config=stg --fallback /data/cache -- job\n")
	all := []string{login, inHistory, inCache, passphrase}
	where := map[string]string{}
	cache := func(name, template string, sealer func(plaintext string) string) {
		plaintext, keys := fixture.Fill(template)
		h.Write(name, sealer(plaintext))
		for _, key := range keys {
			all, where[key] = append(all, key), name
		}
	}
	with := func(passphrase string) func(string) string {
		return func(plaintext string) string { return sealQuickly(passphrase, plaintext) }
	}
	cache(cacheName(login, "bot", "prd", "json"), `{"DOPPLER_PROJECT": "bot", "DOPPLER_CONFIG": "prd", "LOG_LEVEL": "info", "CHANNEL_ID": "<OPAQUE|decoy>",
		"DB_PASSWORD": "<PASSWORD>", "UPSTREAM": "<OPAQUE>", "NEXT": "`+inCache+`"}`, with(login+":bot:prd"))
	cache(cacheName(login, "bot", "prd", "json", "ONLY"), `{"ONLY": "<GH>"}`, with(login+":bot:prd"))
	cache(cacheName(inHistory, "env"), "A_TOKEN=\"<SHORT>\"\n", with(inHistory))
	cache(cacheName(inCache, "yaml")+".123", "A_TOKEN: <SHORT>\n", with(inCache))
	cache("/data/cache", `{"A": "<GH>"}`, with(login+":jobs:stg"))
	cache("/srv/app/doppler.json", `{"A": "<GH>"}`, with(passphrase))
	cache(fallbackDir+".run-1.json", `{"A": "<GH>"}`, func(plaintext string) string { return seal(passphrase, plaintext, "", 50_000) })
	result := sweepHost(t, h)
	result.only(all...)
	result.noGaps()
	for key, name := range where {
		if seen := result.at(key, name); seen.Source != SourceCache {
			t.Errorf("got %+v", seen)
		}
	}
	if seen := result.at(inCache, cacheName(login, "bot", "prd", "json")); seen.Doppler != "bot/prd" || seen.Field != "NEXT" {
		t.Errorf("got %+v", seen)
	}
}

func TestARawValueInACacheIsTakenToTheEndOfItsLine(t *testing.T) {
	h := fixture.New(t)
	token := h.Plant("/home/agent/.env", "DOPPLER_TOKEN=<DOPPLER>")[0]
	hashed, quoted, pem := "Tiger9 #"+mint.Opaque(12), `"`+mint.Opaque(12)+`"\<`+mint.Opaque(12), strings.TrimSpace(mint.PEM("RSA PRIVATE KEY"))
	docker, unquoted := cacheName(token, "docker"), cacheName(token, "env-no-quotes")
	h.Write(docker, sealQuickly(token, "A_PASSWORD="+quoted+"\nDB_PASSWORD="+hashed+"\nDOPPLER_CONFIG=prd\nDOPPLER_PROJECT=bot\nEMPTY=\n"))
	h.Write(unquoted, sealQuickly(token, "DB_PASSWORD="+hashed+"\nSIGNING_KEY="+pem+"\nZONE=eu"))
	result := sweepHost(t, h)
	result.only(token, hashed, quoted, pem)
	result.at(hashed, unquoted)
	if seen := result.at(hashed, docker); seen.Name != "DB_PASSWORD" || seen.Doppler != "bot/prd" {
		t.Errorf("got %+v, want DB_PASSWORD of bot/prd", seen)
	}
}

func TestACacheThatNothingOpensIsAKeyAndAGap(t *testing.T) {
	h := fixture.New(t)
	name := cacheName("gone")
	h.Write(name, sealQuickly(mint.Doppler("ct"), `{"A": "b"}`))
	result := sweepHost(t, h)
	if len(result.Keys) != 1 || !slices.Equal(result.Keys[0].Kinds, []string{KindSealedCache}) || len(result.Gaps) != 1 || result.Gaps[0].Path != name {
		t.Errorf("got %+v and %+v", result.Keys, result.Gaps)
	}
}

func TestAMalformedCacheIsAGap(t *testing.T) {
	h := fixture.New(t)
	token := h.Plant("/home/agent/.env", "DOPPLER_TOKEN=<DOPPLER>")[0]
	good := sealQuickly(token, "{}")
	parts := strings.Split(good, "-")
	malformed := []string{"garbage", good[:30], parts[0] + "-AAAA-" + parts[2], strings.Replace(good, ":10:", ":2000000000:", 1), strings.Replace(good, ":10:", ":-1:", 1)}
	for i, content := range malformed {
		h.Write(cacheName(fmt.Sprint(i)), content)
	}
	result := sweepHost(t, h)
	if result.only(token); len(result.Gaps) != len(malformed) {
		t.Errorf("gaps: %+v", result.Gaps)
	}
}
