package cli

// inventoryHelp is for the machine that has the binary and not the docs.
const inventoryHelp = `An inventory is a YAML file that lists the agents on a machine and has one entry for
each key. An entry's action is keep (the key stays), move (the gateway holds the key
from now on, so it is removed here) or delete (nothing needs it any more).

"keysweep triage" writes an inventory from your answers, and "keysweep init" drafts
one to edit. Give the file with -i, or install it as
/etc/keysweep/inventory.yaml. In headers, ${NAME} is the agent's kept key of that
name or, if it has none, a variable from keysweep's environment. For example:

version: 1
gateway: {url: "https://gateway.internal/mcp"}
undo_to: [age1...]                   # age or SSH public keys of those who may undo a run
approval:                            # who may sign plans; leave out if you work alone
  people: [{name: oncall, key: ssh-ed25519 AAAA...}, {name: security, key: ssh-ed25519 AAAA...}]
issuers: {vault: {url: "https://vault.internal:8200"}}    # self-hosted issuers, for --online
agents:
  - name: infra-agent
    user: agent                      # the Unix account that the agent runs as
    unit: infra-agent.service        # or a command, such as restart: [/usr/local/bin/restart-agent]
    doppler: {project: infra-agent, config: prd}          # optional
    headers: {Authorization: "Bearer ${GATEWAY_TOKEN}"}   # its identity at the gateway
    probes:                          # test calls for "keysweep gateway check"
      - {name: datadog, tool: datadog_query, arguments: {query: up}, expect: {contains: series}}
      - {name: no-deploy, tool: deploy, arguments: {dry_run: true}, expect: denied, harmless: true}
    gateway_only: true               # any other MCP server is a finding
    forbid_programs: [kubectl]       # programs that the agent must not be able to run
    accept:                          # allowed access that needs no key, such as sudo
      - {kind: sudo, programs: [systemctl], reason: restarts its worker}
    keys:
      - name: SLACK_BOT_TOKEN
        action: keep
        reason: connects to Slack
        kind: slack-bot-token
        fingerprint: 3f9a1c0de4b27785        # copy it, and the kind, from "keysweep scan"
        in: [/home/agent/infra-agent/.env]   # optional: the files where it belongs
        expires: 2027-06-30                  # optional: the date to review it by
      - {name: cluster, action: keep, reason: reads pods, fingerprint: 5be1a07c93d2f846, access: read-only,
         cluster: {url: "https://k8s.internal:6443", namespaces: [default, prod]}}   # checked by --online
      - {name: OPENAI_API_KEY, action: keep, reason: runs its model, kind: openai-api-key,
         optional: true}             # may be absent, as when the agent is stopped
      - {name: DD_API_KEY, action: move, probe: datadog}   # removed only if this probe passes
      - {name: GITHUB_TOKEN, action: delete}
      - {name: MISTRAL_API_KEY, action: delete, issuer: mistral}   # whom --online may ask, if the value does not tell
keys:                                # the host's own keys, which no agent may read
  - name: SSH host keys
    action: keep
    reason: identify the host
    kind: private-key
    in: [/etc/ssh/ssh_host_*_key]
    rotates: true                    # accept any value of this kind in these files
ignore:                              # false alarms, and gaps (unreadable places) you accept
  - {fingerprint: 77b0e2c41a9d0f35, reason: fixture in a test}
  - {path: /srv/archive/**, only: gaps, reason: locked backups, expires: 2027-03-31}
skip:                                # volumes that are not to be read at all
  - {path: /mnt/datasets, reason: 40 TB of read-only training data}
rules:                               # patterns that find your in-house tokens
  - {kind: acme-token, pattern: 'acme_[A-Za-z0-9]{32}'}`
