# For `promtool test rules`.
rule_files: [../../deploy/alerts.yml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'aid_scanner_signature_age_seconds{instance="ten days"}', values: 864000x20}
      - {series: 'aid_scanner_signature_age_seconds{instance="one day"}', values: 86400x20}
      - {series: 'aid_breaker_open{instance="down"}', values: 1x20}
      - {series: 'aid_breaker_open{instance="reloading"}', values: 0x17 1 1 1}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="AidSignaturesOld", instance="ten days"}', value: 1}
          - {labels: '{alertname="AidBreakerOpen", instance="down"}', value: 1}
