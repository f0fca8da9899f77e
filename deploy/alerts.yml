# Prometheus alert rules for AID.
groups:
  - name: aid
    rules:
      - alert: AidSignaturesOld
        expr: aid_scanner_signature_age_seconds > 2 * 86400
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: The scanner's signatures are over two days old. Past AID_MAX_SIGNATURE_AGE files wait.
          runbook: docs/scanning.md#signatures

      - alert: AidBreakerOpen
        expr: aid_breaker_open == 1
        for: 5m
        labels: {severity: page}
        annotations:
          summary: Files wait, because a worker's scanner, blob store or scratch space fails its check.
          runbook: docs/scanning.md#outages
