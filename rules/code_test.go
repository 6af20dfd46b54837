package rules

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

func TestCodeAfterAPasswordsNameIsNoPassword(t *testing.T) {
	set, err := New()
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{
		`function a({user:e,password:t,retryCount:n=3}){let r=1`,
		`send({login:e,password:t}},o),this.isOpen&&(i=o.timeOut,delete o.x`,
		`e.password=n.readUInt8(this._at)&Ue.MASK,e.host=n.getHost();return e`,
		`{passphrase:Kt(e,t),level:n-1,queue:new Map}`,
		`{askForPassword: !!options.loginForm?.askForPassword,`,
		`var password = helpers$1.fieldOf(login, "a")`,
		`const password = Bytes.join([Bytes.from(seed, 1)])`,
		`const passphrase = (params[1] && 2)`,
		`this.url.password=value2}get user(){`,
		`h("label",null,"Password:"),B?$e.createNode("code")`,
		`let password = login.getIn(["value"])`,
		`$env:DB_PASSWORD = [System.Environment]::GetValue("a")`,
		`constructor(encryptionKey: AeadAes128CbcHmac512EncryptionKey)`,
		`send({user:E.val(),password:D.val()}}};$("a")`,
		`saltedPassword = vendor::crypto::PBKDF2_HMAC(method, secret)`,
		`t.ERR_BAD_PASSWORD=706,t.ERR_BAD_LENGTH=707,t.ERR_BAD_SALT=708`,
		`const SCOPE_TOKEN={type:NodeKind.Pseudo,name:"scope"}`,
		`\[lB]:<password>\[rB]@\[rB]<host>`,
		`"version_token": "` + mint.Opaque(40) + `"`,
		"enrtree://" + mint.Opaque(52) + "@nodes.invalid",
		`schema({ password: [Check.string(), Check.bytes()] })`,
		`{user:r?e.slice(0,a):e,password:r?e.slice(a+1):void 0}`,
		`ask({text:"Your password:",required:!0,onCancel:()=>process.exit(1)});return a`,
		`def derive(password: Union[bytes, str], add_password: Callable[[str, str], None]):`,
		`password=Setting(type='string'),`,
		`newPassword: Scalars['String'];`,
		`var _loginByPassword = _asyncToGenerator(function* (a) {`,
		`passphrase: (_storedKey$info = storedKey.info) === null`,
		`var doesFilterPass=e=>isFilter(e)&&!e.handler?e.pass:void 0`,
		`case"password":n[e]=encodeURIComponent(o);break;case"auth":`,
		`if(r.password=null,t.at(-1)!=r.passwordCheck)throw Error(a)`,
		`{login:{password:a},schema:C.toJS()}}):null}function f(`,
		`"password": []byte(token.AccessToken),`,
		`password := loginSecret.Data["a"]`,
		`"pkcs12keyPass": pkcs12keyPass,`,
		`S={ASK_PASSWORD:1,WRONG_PASSWORD:2};let a`,
	} {
		if found := set.Find([]byte(text)); len(found) > 0 {
			t.Errorf("%s: found %q", text, found[0].Value.Reveal())
		}
	}
	for name, value := range map[string]string{
		"apiKey": "readSettings().serviceApiKey;", "pattern": `https://a/b\?token=[A-Za-z0-9\-]+`, "help": "otpauth://totp/a?secret=$Base32Seed",
	} {
		if found := set.FindField(Field{Name: name, Value: NewValue(value), Setting: InConfig}); len(found) > 0 {
			t.Errorf("%s: found %q", value, found[0].Value.Reveal())
		}
	}
	for _, password := range []string{mint.Password(), mint.Opaque(12), "Hunter" + mint.Chars(4, mint.Digits), "Pa$$word", "Dragon$Fly"} {
		for _, text := range []string{`f({user:e,password:"§",retryCount:n})`, `connect {user:app,password:§,hostName:db}`, `mount -o user=app,password=§,vers=3`,
			`helm --set auth.password=§,auth.username=app`, `db_password=§;set -x`,
		} {
			text = strings.ReplaceAll(text, "§", password)
			if found := set.Find([]byte(text)); len(found) != 1 || !strings.HasPrefix(found[0].Value.Reveal(), password) {
				t.Errorf("%s: found %d", text, len(found))
			}
		}
	}
}

func TestARandomPasswordSeldomPassesForCode(t *testing.T) {
	const draws = 20_000
	random := rand.New(rand.NewPCG(1, 1))
	for _, signs := range []string{"!#$%&()*+,-./:;<=>?@[]^_{|}~", "!@#$%^&*()"} {
		for _, size := range []int{10, 16, 32} {
			alphabet, password, taken := mint.Alnum+signs, make([]byte, size), 0
			for range draws {
				for i := range password {
					password[i] = alphabet[random.IntN(len(alphabet))]
				}
				alone := string(password)
				if fits("", classify.Password, alone, InText) && (isScript(alone) || isScript(alone+",hostName:db}") || isScript(alone+";set")) {
					taken++
				}
			}
			if taken > draws/1000 {
				t.Errorf("%d of %d with %d characters and the signs %s", taken, draws, size, signs)
			}
		}
	}
}
