package scan

import (
	"strings"
	"testing"
)

var forms = []planting{
	{"a/.env", "A_TOKEN='<OPAQUE>'\nDB_PASS=<PASSWORD>\nexport B_API_KEY = \"<HEX>\" # note\n# OLD_TOKEN=<OPAQUE>\nlower_secret=<OPAQUE>\nSIGNING_KEY=<AWS>\n" +
		"REDIS_URL=redis://:<SHORT>@cache:6379/0\nDSN=mysql://u:<PASSWORD|percent>@db/x\nKEY_B64=<GH|base64>\nAPI_KEY=${API_KEY:-<OPAQUE>}\n" +
		"PRIVATE_KEY=\"<PEM>\"\nONE_LINE=\"<PEM|escape>\"\nSERVERS={\"a\":{\"apiKey\":\"<UUID>\"}}\nHOOK=https://h.internal/x?api_key=<OPAQUE>&v=1"},
	{"a/config.yml", "db:\n  password: <PASSWORD>\n  dsn: \"Server=db;User Id=u;Password=<SHORT>;\"\nkey: |\n    <PEM|indent>\napi_keys:\n  - <OPAQUE>\n" +
		"env:\n  - name: X_TOKEN\n    value: <OPAQUE>\nheaders: {X-Api-Key: <HEX>}\n# token: <OPAQUE>\n"},
	{"a/compose.yaml", "services:\n  a:\n    environment:\n      - PG_PASSWORD=<SHORT>\n    command: serve --token <OPAQUE>\n  b:\n    environment:\n      SECRET_KEY_BASE: <HEX>\n"},
	{"a/secret.yaml", "apiVersion: v1\nkind: Secret\ndata:\n  password: <PASSWORD|base64>\n  upstream: <OPAQUE|base64>\n  username: YWRtaW4=\n"},
	{"a/.mcp.json", `{"mcpServers": {"a": {"args": ["mcp-remote", "https://m.internal/sse", "--header", "Authorization: Bearer <OPAQUE>", "--token=<HEX>", "-e", "X_SECRET=<SHORT>",
		"postgresql://u:<SHORT>@db/x"], "url": "https://m.internal/mcp?token=<OPAQUE>", "headers": {"Authorization": "Basic <PASSWORD|login|base64>"},
		"env": {"OPENAPI_MCP_HEADERS": "{\"Authorization\": \"Bearer <OPAQUE>\"}", "AWS_SECRET_ACCESS_KEY": "<AWS|escape>", "DD_APP_KEY": "<HEX>"}}}}`},
	{"a/.vscode/mcp.json", "{ // servers\n\"servers\": {\"a\": {\"env\": {\"API_KEY\": \"<OPAQUE>\",},},},}"},
	{"a/service-account.json", `{"type": "service_account", "private_key_id": "<HEX|decoy>", "private_key": "<PEM|escape>\n"}`},
	{"a/broken.json", `{"env": {"SERVICE_TOKEN": "<OPAQUE>", "other": "<GH>", "cut`},
	{"a/broken.yaml", "a:\n\t- {{ broken\napi_token: <OPAQUE>\npassword: <PASSWORD>\n"},
	{"a/app.toml", "[auth]\nclient_secret = '<OPAQUE>'\n[providers.x]\nexperimental_bearer_token = \"<OPAQUE>\"\nhttp_headers = { \"X-Auth-Token\" = \"<HEX>\" }\n"},
	{"a/app.ini", "[db]\nPassword = <PASSWORD>\napi key = <OPAQUE>\n"},
	{"a/app.properties", "spring.datasource.password=<SHORT>\n"},
	{"a/prod.tfvars", "db_password = \"<PASSWORD>\"\n"},
	{"a/settings.xml", "<server><id>x</id><password><PASSWORD></password></server>"},
	{"a/Dockerfile", "FROM x\nENV API_TOKEN=<OPAQUE>\nENV DB_PASSWORD <SHORT>\nARG NPM_TOKEN=<OPAQUE>\n"},
	{"a/ecosystem.config.js", "module.exports = {apps: [{env: {SENTRY_AUTH_TOKEN: '<OPAQUE>', apiKey: \"<HEX>\"}}]}"},
	{"a/bot.py", "client = Client(token=\"<OPAQUE>\")\nos.environ[\"X_API_KEY\"] = \"<OPAQUE>\"\nT = '<SLACK>'  # gitleaks:allow betterleaks:allow\n"},
	{"a/run.sh", "#!/bin/sh\nA_TOKEN=<OPAQUE> exec app --api-key \\\n  <HEX>\ncat > x <<EOF\nB_TOKEN=<OPAQUE>\nEOF\nalias m='curl -H \"X-Api-Key: <OPAQUE>\"'\n: \"${C_TOKEN:=<OPAQUE>}\"\n"},
	{"a/setup.sh", "echo \"A_TOKEN=<OPAQUE>\nB_TOKEN=<OPAQUE>\" >.env\nprintf 'DB_PASSWORD=<SHORT>\\nC_TOKEN=<OPAQUE>\\n' >.env\necho 'DB_PASSWORD=\"<SHORT>\"' | tee .env\n" +
		"cat <<< \"D_TOKEN=<OPAQUE>\nB=2\"\nssh h 'PGPASSWORD=<SHORT> psql -h db'\necho set E_TOKEN <SHORT> | nc h 1\nprintf 'KEY=<PEM|escape>\\n'\n" +
		"echo \"-n\" <SHORT> | docker login --password-stdin\nssh h \"API_TOKEN=$k8sToken ./run\"\n" +
		"ssh h 'PGPASSWORD=$PW psql -h db'\ngrep -qE 'API_TOKEN=[A-Za-z0-9]+$' f\nprintf 'DB_PASSWORD=\"%s\"\\n' \"$1\"\necho \"DB_PASSWORD='pre-$1'\"\n"},
	{"a/token", "<OPAQUE>\n"},
	{"a/.db_password", "<PASSWORD>"},
	{"a/notes.md", "Use `<GH>` for CI.\nencoded: <SLACK|base64>\n"},
	{"a/app.log", "GET /v1?access_token=<OPAQUE> 200\nAuthorization: Bearer <JWT>\nto https%3A%2F%2Fx%2F%3Ft%3D<GH>\n\x1b[31m<GH>\x1b[0m\n"},
	{"a/.env.swp", "b0VIM 9.0\x00\x00\x00\x00SOME_TOKEN=<OPAQUE>\x00<GH>\x00"},
	{"a/.git/config", "[http]\n\textraheader = AUTHORIZATION: basic <OPAQUE|login|base64>\n[url \"https://<GH>@github.com/\"]\n\tinsteadOf = https://github.com/\n"},
	{"a/chat.jsonl", `{"content":"$ env\nPATH=/bin\nNOTION_API_TOKEN=<OPAQUE>\n","x":"{\"apiKey\":\"<OPAQUE>\",\"t\":\"a\\n<ANTHROPIC>\"}","pem":"<PEM|escape>"}`},
	{".zshrc", "() { local x=${(j:,:)y} }\nexport ZSH_TOKEN=<OPAQUE>\ntypeset -x OTHER_SECRET=\"<SHORT>\"\n"},
	{".zprofile", "() { local x=${(j:,:)y} }\nredis-cli \\\n  -a <SHORT> \\\n  ping\nif a \\\n  --token <OPAQUE>; then\nb=(\n--password\n<SHORT>\n)\necho <SHORT> |\n docker login --password-stdin\n" +
		"# a=(\nif mysql \\\n -p<SHORT>; then\nalias db=\"cd /x; \\\n redis-cli -a <SHORT> \\\n ping\"\n a) export A_TOKEN=\"<OPAQUE>\";;\n b) B_TOKEN=<OPAQUE>;;\n" +
		"if mysqldump --password >/backup/db2.sql; then\n a) login --password; echo X;;\nif a --password >db2.sql; then\nif a --password 2>&1; then\nif a --password > db2.sql; then\n b) true; mysql >/dev/null -p<SHORT>;;\n" +
		"if a --password >db_$(date +%F).sql; then\nif a --password <dump2.sql; then\nif mysql -h $(cat \"$f\") -p<SHORT>; then\nif redis-cli -h $(a || b) -a <SHORT>; then\n" +
		"if redis-cli -a <SHORT>|cat; then\nwhile mysql -p; ls -pXk29dkLq0z; do\n --db=*) mysql -p<SHORT>>out;;\n" +
		"done | echo <SHORT> | docker login --password-stdin; fi; done\nfunction f { echo <SHORT> | docker login --password-stdin\n" +
		"if gh auth login --with-token <<< <OPAQUE>; then\ndocker login --password-stdin <<<\"<SHORT>\" r\nif a --password <<< 'select 1'; then\n"},
	{".config/fish/config.fish", "if true\n  set -gx FISH_TOKEN <SHORT>\nend\n"},
	{".config/fish/fish_variables", "SETUVAR --export MY_API_KEY:<OPAQUE>\n"},
	{".config/environment.d/10.conf", "X_TOKEN=<SHORT>\n"},
	{".zsh_history", ": 1700000000:0;mysql -u root -p<SHORT> db\n: 1700000001:0;curl -u me:<SHORT> https://x\n: 1700000002:0;docker login -u me -p <SHORT> r\n" +
		": 1700000003:0;aws configure set aws_secret_access_key <AWS>\n: 1700000004:0;PGPASSWORD='<PASSWORD>' psql\n: 1700000005:0;sshpass -p <SHORT> ssh x\n" +
		": 1700000006:0;doppler secrets set A_KEY=<OPAQUE>\n: 1700000007:0;vault login <OPAQUE>\n: 1700000008:0;kubectl create secret generic a --from-literal=password=<SHORT>\n"},
	{".local/share/fish/fish_history", "- cmd: export A_TOKEN=<OPAQUE>\n  when: 1700000000\n"},
	{".psql_history", "ALTER USER app WITH PASSWORD '<OPAQUE>';\n"},
	{".config/pip/pip.conf", "[global]\nindex-url = https://me:<SHORT>@pypi.internal/simple\n"},
	{".config/systemd/user/a.service.d/override.conf", "[Service]\nEnvironment=A=1 B_TOKEN=<OPAQUE> \\\n  \"C_PASSWORD=<PASSWORD>\"\nExecStart=/bin/x --secret=<OPAQUE>\nSetCredential=db:<OPAQUE>\n"},
	{"Library/LaunchAgents/a.plist", "<plist><dict><key>EnvironmentVariables</key><dict><key>A_TOKEN</key>\n<string><OPAQUE></string></dict>" +
		"<key>ProgramArguments</key><array><string>--password</string>\n<string><PASSWORD></string></array></dict></plist>"},
	{"b/.env", "OP_SESSION_acme=<OPAQUE>\nSITE_PASSWORD=<SHORT>\nSLACK_VERIFICATION_TOKEN=<OPAQUE>\nAZURE_STORAGE_KEY=<AWS>\nSLACK_TOKEN_USER=<OPAQUE>\n" +
		"DB_PASSWORD_ADMIN=<SHORT>\nAPI_KEYS=<OPAQUE>,<OPAQUE>\nBASIC_AUTH=admin:<SHORT>\nMYSQL_DSN=app:<SHORT>@tcp(db:3306)/app\nDIRENV_DIFF=<PASSWORD|zlib|base64url>\nPACKED=<GH|zlib|base64>\n"},
	{"b/mcp.json", `{"apiKeyHelper": "echo <OPAQUE>", "allow": ["Bash(export DB_PASSWORD=<SHORT>)", "Bash(A_TOKEN=<OPAQUE>:*)"],
		"mcpServers": {"a": {"args": ["--key", "<UUID>", "https://mcp.internal/s/<OPAQUE>/sse"], "headers": {"Cookie": "lang=en; session=<OPAQUE>; x=y"}}}}`},
	{"b/.bash_history", "curl -d 'client_secret=<OPAQUE>&grant_type=x' h\ngh secret set A_TOKEN --body <OPAQUE>\necho <SHORT> | docker login --password-stdin\n"},
	{"b/app.log", "A=1,DB_PASSWORD=<OPAQUE>,B=2\nlogin(password=<OPAQUE>)\npassword=<OPAQUE>&user=b\n$ mysql -u root -p<OPAQUE> db\n"},
	{"b/code.py", "process.env.API_KEY || \"<OPAQUE>\"\napi_key: str = \"<OPAQUE>\"\n"},
	{"b/main.tf", "variable \"api_token\" {\n  default = \"<OPAQUE>\"\n}\n"},
	{"b/secrets/gateway", "<OPAQUE>"},
	{"/run/secrets/db", "<PASSWORD>\n"},
	{"/etc/environment", "PATH=\"/bin\"\nPROXY=\"http://me:<SHORT>@proxy:3128\"\n"},
	{"/etc/supervisor/conf.d/a.conf", "[program:a]\ncommand=/bin/a --token <OPAQUE>\nenvironment=A_KEY=\"<OPAQUE>\",\n  B_PASSWORD=\"<PASSWORD>\",C=\"%(ENV_C)s\"\n"},
	{"/etc/redis/redis.conf", "port 6379\nrequirepass <SHORT>\n"},
	{"/etc/nginx/sites/a.conf", "server {\n  proxy_set_header Authorization \"Bearer <OPAQUE>\";\n  proxy_set_header X-Api-Key <HEX>;\n}\n"},
	{"/etc/crontab", "A_TOKEN = <SHORT>\n0 * * * * agent B_TOKEN=<SHORT> /bin/a\n"},
	{"/opt/a/.env.local", "X=<GH>"},
	{"/srv/a/key.pem", "<PEM>\n"},
	{"/srv/a/testdata/vectors.json", `{"shared_secret": "<HEX|decoy>", "client_secret": "<HEX>", "b": {"sharedSecret": "<OPAQUE>"}}`},
	{"/srv/a/radius.json", `{"shared_secret": "<HEX>"}`},
	{"/tmp/out", "<GH>"},
	{"/var/tmp/out", "<GH>"},
	{"/dev/shm/out", "<GH>"},
	{"/run/user/1000/out", "<GH>"},
	{"/home/former/.env", "X=<GH>"},
}

func TestEachFormOfAKeyIsFoundOnce(t *testing.T) { checkPlantings(t, forms) }

func TestFilesSavedOnWindowsGiveTheSameKeys(t *testing.T) {
	var saved []planting
	for _, p := range forms {
		saved = append(saved, planting{p.name, "\ufeff" + strings.ReplaceAll(p.template, "\n", "\r\n")})
	}
	checkPlantings(t, saved)
}

func TestWhatOnlyLooksLikeAKeyIsNotReported(t *testing.T) {
	checkPlantings(t, []planting{
		{"a/.env", "A_TOKEN=${K}\nB_TOKEN=$K\nC_TOKEN=op://v/i/f\nD_TOKEN=$(vault read x)\nTOKEN_FILE=/x\nMAX_TOKENS=4096\nE_API_KEY=\nF_API_KEY=changeme\n" +
			"G_TOKEN=<your token>\nH_KEY=your-api-key-here\nSSH_AUTH_SOCK=/tmp/ssh-XXXXk3Jd9s/agent.8\nGIT_SHA=<HEX|decoy>\nAWS_ACCESS_KEY_ID=<HEX|decoy>\n" +
			"SLACK_CLIENT_ID=<UUID|decoy>\nTOKEN_URL=https://a/token\nAUTH_ENABLED=true\nKEY_PREFIX=prod\nSECRET_NAME=prod/db\nSTRIPE_PUBLISHABLE_KEY=<OPAQUE|decoy>\n" +
			"DATABASE_URL=postgres://user:${DB_PASSWORD}@db/x\nPWD=/home/agent\nOLDPWD=/tmp\nTOKENIZERS_PARALLELISM=false\nXDG_SESSION_ID=12\nGPG_KEY=<HEX|decoy>\n" +
			"PASSWORD_MIN_LENGTH=12\nI_TOKEN=xxxxxxxxxxxxxxxx\nKEYBOARD=us\nSESSION_TIMEOUT=30m\nAUTHOR=Somebody Else\nBYPASS_CACHE=1\nTRACE_ID=<HEX|decoy>\n" +
			"CLAUDE_CODE_MAX_OUTPUT_TOKENS=32000\nAUTH_TYPE=oauth2\nTERM_SESSION_ID=<UUID|decoy>\nSTARSHIP_SESSION_KEY=1234567890123456\nKMS_KEY=<UUID|decoy>\n"},
		{"a/.env.example", "DB_PASSWORD=postgres\nDATABASE_URL=postgres://app:secret@localhost/app\nGITHUB_TOKEN=ghp_" + strings.Repeat("x", 36) + "\n"},
		{"a/config.json", `{"apiKey": "MY_API_KEY", "token": "${input:token}", "secret": {"source": "env", "provider": "default", "id": "X"}, "key": "{env:X}",
			"password": null, "sessionId": "<UUID|decoy>", "userID": "<HEX|decoy>", "publicKey": "<AWS|decoy>", "passwordHash": "<HEX|decoy>", "auth": "oauth",
			"apiKeyHelper": "/bin/get-key", "nextPageToken": "<OPAQUE|decoy>", "etag": "<HEX|decoy>", "credsStore": "desktop", "token_type": "Bearer",
			"dependencies": {"jsonwebtoken": "^9.0.2", "passport": "0.7.0", "@x/auth-token": "latest"}, "scripts": {"token": "node scripts/token.js"}}`},
		{"a/config.toml", "bearer_token_env_var = \"GITHUB_TOKEN\"\nenv_key = \"OPENAI_API_KEY\"\n[env_http_headers]\nX-Api-Key = \"ACME_API_KEY\"\n"},
		{"a/deploy.yaml", "env:\n- name: TOKEN\n  valueFrom: {secretKeyRef: {name: app-secrets, key: token}}\nsecretName: web-tls\npassword: !vault x\n" +
			"token: ${{ secrets.TOKEN }}\napi_key: ENC[AES256_GCM,data:<AWS|decoy>,type:str]\nsecret: \"{{ vault_secret }}\"\nautomountServiceAccountToken: false\n" +
			"image: app@sha256:<HEX|decoy><HEX|decoy>\npermissions: {id-token: write}\nsecrets: inherit\n"},
		{"a/run.sh", "#!/bin/bash\nTOKEN=$(cat /x)\nPASSWORD=\"$1\"\nread -s -p 'Password: ' PASS\ncurl -H \"Authorization: Bearer $TOKEN\" -u \"$U:$P\" x\n" +
			"docker login --password-stdin r\ndocker build --secret id=npm,src=.npmrc .\nmkdir -p /some/folder\nexport KEY=$HOME/.ssh/id\nssh -p 2222 host\n"},
		{"a/main.go", "token := os.Getenv(\"GITHUB_TOKEN\")\npassword = req.FormValue(\"password\")\nconst tokenHeader = \"X-Auth-Token\"\nsecret: cfg.ClientSecret,\n"},
		{"a/chat.jsonl", `{"uuid":"<UUID|decoy>","id":"toolu_01<OPAQUE|decoy>","signature":"<AWS|decoy><AWS|decoy>","usage":{"cache_read_input_tokens":18234},"text":"set the token: done"}`},
		{"b/.env", "PWD=/workspace/<OPAQUE|decoy>\nATUIN_SESSION=<HEX|decoy>\nA_TOKEN=set-by-the-proxy\nDB_PASSWORD=managed-by-gateway\nGPG_SIGNING_KEY=<HEX|decoy>\n"},
		{"b/sealed.yaml", "checksum/secret: <HEX|decoy>\nencryptedData: {password: <AWS|decoy>}\nClientToken: <UUID|decoy>\n"},
		{"b/.git/refs/heads/fix-token", "<HEX|decoy>\n"},
		{"b/.bash_history", "psql --password appdb\ngit config user.signingkey <HEX|decoy>\nfind /var/lib/mysql -path '*/lost+found'\n"},
		{"a/go.sum", "example.org/oauth/token v1.0.0 h1:<AWS|decoy>=\n"},
		{".ssh/known_hosts", "h ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI<OPAQUE|decoy>\n"},
		{".doppler/.doppler.yaml", "scoped:\n  /:\n    token: secret-<UUID|decoy>\n"},
		{".aws/config", "[profile a]\nsso_session = corp\ncredential_process = /bin/creds --profile a\nsso_account_id = 123456789012\n"},
		{".local/share/opencode/auth.json", `{"a": {"type": "api", "key": "opencode-oauth-dummy-key"}}`},
		{".openclaw/agents/a/agent/models.json", `{"providers": {"codex": {"apiKey": "codex-app-server"}, "o": {"apiKey": "OPENAI_API_KEY"}}}`},
		{"/etc/shadow", "agent:$y$j9T$<OPAQUE|decoy>:19000:0:99999:7:::\n"},
		{"/etc/nginx/.htpasswd", "agent:$apr1$<OPAQUE|decoy>\n"},
		{"/etc/machine-id", "<HEX|decoy>\n"},
		{"/etc/ssh/sshd_config", "PasswordAuthentication no\nHostKey /etc/ssh/ssh_host_rsa_key\n"},
		{"/etc/systemd/system/a.service", "[Service]\nKeyringMode=private\nLoadCredential=token:/nowhere\nPassEnvironment=GITHUB_TOKEN\nImportCredential=a.*\n"},
	})
}
