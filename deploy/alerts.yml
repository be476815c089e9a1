# Prometheus's alerts for `optls serve` and `optls tunnel`. The periods suit certificates and lists of a month or more.
groups:
  - name: optls
    rules:
      - alert: OptlsCertificateExpiresSoon
        expr: optls_certificate_expiry_timestamp_seconds - time() < 7 * 86400
        labels: {severity: warning}
        annotations: {summary: A certificate ends within a week. Renew it.}

      - alert: OptlsCertificateExpired
        expr: optls_certificate_expiry_timestamp_seconds < time()
        labels: {severity: critical}
        annotations: {summary: "A certificate has expired, so peers refuse it."}

      - alert: OptlsRevocationListDueSoon
        expr: optls_revocation_list_expiry_timestamp_seconds - time() < 5 * 86400
        labels: {severity: warning}
        annotations: {summary: A revocation list is due within five days. Then its CA's peers are refused.}

      - alert: OptlsFilesRefused
        expr: optls_last_reload_successful == 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "The files are refused, so no renewal or revocation takes effect. The log says why."}

      - alert: OptlsOverloaded
        expr: rate(optls_handshake_failures_total{cause="overloaded"}[5m]) > 0
        for: 10m
        labels: {severity: critical}
        annotations: {summary: Clients are refused because the queue of handshakes is full.}

      - alert: OptlsHandshakesQueue
        expr: optls_handshakes_queued > 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: Handshakes keep waiting for a core.}
