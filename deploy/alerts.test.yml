# `promtool test rules alerts.test.yml`. Time starts at 0, and everything goes wrong after 20 minutes.
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: optls_certificate_expiry_timestamp_seconds, values: 1e9x20 0x20}
      - {series: optls_revocation_list_expiry_timestamp_seconds, values: 1e9x20 86400x20}
      - {series: optls_last_reload_successful, values: 1x20 0x20}
      - {series: 'optls_handshake_failures_total{cause="overloaded"}', values: 0x20 1+1x20}
      - {series: optls_handshakes_queued, values: 0x20 3x20}
    promql_expr_test:
      - {expr: count(ALERTS), eval_time: 20m, exp_samples: []}
      - {expr: 'count(ALERTS{alertstate="firing"})', eval_time: 40m, exp_samples: [{value: 6}]}
