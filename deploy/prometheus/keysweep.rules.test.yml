# Run with: promtool test rules keysweep.rules.test.yml
rule_files: [keysweep.rules.yml]
tests:
  - name: a machine in order raises nothing
    interval: 1m
    input_series:
      - {series: 'keysweep_findings{instance="a",sweep="usual",status="reappeared"}', values: 0+0x200}
      - {series: 'keysweep_findings{instance="a",sweep="usual",status="pending"}', values: 0+0x200}
      - {series: 'keysweep_revoked_keys{instance="a",sweep="usual"}', values: 1x200}
      - {series: 'keysweep_gaps{instance="a",sweep="usual"}', values: 0+0x200}
      - {series: 'keysweep_last_run_timestamp_seconds{instance="a",sweep="usual"}', values: 0+60x200}
      - {series: 'keysweep_last_complete_timestamp_seconds{instance="a",sweep="usual"}', values: 0+60x200}
      - {series: 'keysweep_last_complete_timestamp_seconds{instance="a",sweep="deep"}', values: 0+0x200}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 3h, exp_samples: []}
  - name: each fault raises its alert
    interval: 1m
    input_series:
      - {series: 'keysweep_findings{instance="back",status="reappeared"}', values: 1x200}
      - {series: 'keysweep_findings{instance="left",status="pending"}', values: 2x200}
      - {series: 'keysweep_gaps{instance="failing"}', values: 0+0x200}
      - {series: 'keysweep_failed{instance="failing"}', values: 1x200}
      - {series: 'keysweep_last_complete_timestamp_seconds{instance="dead",sweep="usual"}', values: 0+0x200}
      - {series: 'keysweep_last_run_timestamp_seconds{instance="deleted"}', values: 0+60x10}
      - {series: 'keysweep_unsent_alerts{instance="mute"}', values: 1x200}
      - {series: 'keysweep_failed_probes{instance="cut"}', values: 1x200}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 3h
        exp_samples:
          - {labels: '{alertname="KeysweepKeyReappeared",instance="back"}', value: 1}
          - {labels: '{alertname="KeysweepFindings",instance="left"}', value: 1}
          - {labels: '{alertname="KeysweepCannotSee",instance="failing"}', value: 1}
          - {labels: '{alertname="KeysweepNotRunning",instance="dead"}', value: 1}
          - {labels: '{alertname="KeysweepMetricsGone",instance="deleted"}', value: 1}
          - {labels: '{alertname="KeysweepWebhookFailing",instance="mute"}', value: 1}
          - {labels: '{alertname="KeysweepProbeFailing",instance="cut"}', value: 1}
  - name: an audit that has stopped, and logs that have
    interval: 5m
    input_series:
      - {series: 'keysweep_last_complete_timestamp_seconds{instance="dead",sweep="gateway-audit"}', values: 0+0x1200}
      - {series: 'keysweep_last_complete_timestamp_seconds{instance="stale",sweep="gateway-audit"}', values: 0+300x1200}
      - {series: 'keysweep_gateway_last_line_timestamp_seconds{instance="stale",sweep="gateway-audit"}', values: 0+0x1200}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 30h, exp_samples: []}
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 99h
        exp_samples:
          - {labels: '{alertname="KeysweepNotRunning",instance="dead"}', value: 1}
          - {labels: '{alertname="KeysweepGatewayLogsStopped",instance="stale"}', value: 1}
