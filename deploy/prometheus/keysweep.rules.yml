# Alerts for the metrics that "keysweep verify --metrics" and "keysweep watch --metrics" write.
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
      # These allow for a usual sweep every 30 minutes and a deep one every day.
      - alert: KeysweepNotRunning
        expr: >-
          time() - keysweep_last_complete_timestamp_seconds{sweep="usual"} > 2 * 3600
          or time() - keysweep_last_complete_timestamp_seconds{sweep="deep"} > 50 * 3600
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No sweep has run to its end lately on {{ $labels.instance }}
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
