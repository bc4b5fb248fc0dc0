# Example alerts on `peertop metrics`. List this file under rule_files in prometheus.yml, and set
# the thresholds to suit your game. They need none of the per-peer series.
groups:
  - name: peertop
    rules:
      - alert: PeertopSessionDown
        expr: peertop_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.session }} is not answering on its admin port"

      - alert: PeertopNoMetrics
        expr: absent(peertop_up)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "peertop metrics is not being scraped, or has no sessions"

      - alert: PeertopTickOverrun
        expr: peertop_tick_seconds > peertop_tick_budget_seconds
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The host of {{ $labels.session }} cannot keep up with its tick"

      - alert: PeertopSlowLink
        expr: peertop_worst_rtt_seconds > 0.25
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A round trip in {{ $labels.session }} takes {{ $value | humanizeDuration }}"

      - alert: PeertopLossyLink
        expr: peertop_worst_loss_ratio > 0.05
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A peer of {{ $labels.session }} loses {{ $value | humanizePercentage }}"

      - alert: PeertopPeerDiverged
        expr: peertop_diverged_peers > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "A peer of {{ $labels.session }} sees another world; try peertop resync"

      - alert: PeertopSessionFull
        expr: peertop_peers >= peertop_max_peers
        for: 15m
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.session }} has no room for another player"
