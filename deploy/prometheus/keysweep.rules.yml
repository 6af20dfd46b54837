# Alerts for the metrics that "keysweep verify", "watch" and "gateway audit" write with --metrics.
# keysweep_revoked_keys has no alert: a revoked key that is left only in packed copies is no finding.
groups:
  - name: keysweep
    rules:
      - alert: KeysweepKeyReappeared
        expr: keysweep_findings{status="reappeared"} > 0
        labels:
          severity: critical
        annotations:
          summary: A removed key is back on {{ $labels.instance }}
      - alert: KeysweepFindings
        expr: sum without (status) (keysweep_findings{status!="reappeared"}) > 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} does not match its inventory"
      - alert: KeysweepProbeFailing
        expr: keysweep_failed_probes > 0
        labels:
          severity: critical
        annotations:
          summary: A path through the gateway fails, or is open, on {{ $labels.instance }}
      - alert: KeysweepCannotSee
        expr: keysweep_gaps > 0 or keysweep_failed > 0
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: keysweep fails or has gaps on {{ $labels.instance }}
      # These allow for a usual sweep every 30 minutes and a deep one and a gateway audit every day.
      - alert: KeysweepNotRunning
        expr: >-
          time() - keysweep_last_complete_timestamp_seconds{sweep="usual"} > 2 * 3600
          or time() - keysweep_last_complete_timestamp_seconds{sweep=~"deep|gateway-audit"} > 50 * 3600
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No sweep or audit has run to its end lately on {{ $labels.instance }}
      # An audit judges old logs as they are. This allows for a long weekend with no call.
      - alert: KeysweepGatewayLogsStopped
        expr: time() - keysweep_gateway_last_line_timestamp_seconds > 4 * 24 * 3600
        labels:
          severity: warning
        annotations:
          summary: The gateway's logs on {{ $labels.instance }} have had no new line for days
      - alert: KeysweepMetricsGone
        expr: >-
          last_over_time(keysweep_last_run_timestamp_seconds[1d]) unless keysweep_last_run_timestamp_seconds
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: keysweep's metrics have stopped coming from {{ $labels.instance }}
      - alert: KeysweepWebhookFailing
        expr: keysweep_unsent_alerts > 0
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: keysweep cannot reach its webhook from {{ $labels.instance }}
