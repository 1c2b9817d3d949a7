groups:
  - name: crumple
    rules:
      - alert: CrumpleDown
        expr: up{job="crumple"} == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      # A server is back within seconds, too soon for CrumpleDown.
      - alert: CrumpleCrashed
        expr: crumple_started_after_crash * (crumple_start_time_seconds + 900 - time()) > 0
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} has crashed or been killed in the last 15 minutes."

      - alert: CrumpleSessionStuck
        expr: crumple_tick_busy_seconds > 30
        labels: { severity: critical }
        annotations:
          summary: "Session {{ $labels.session }} has been in one tick for over 30 s."

      - alert: CrumpleSessionSlowed
        expr: rate(crumple_clock_lost_seconds_total[2m]) > 0.05
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "Session {{ $labels.session }} cannot keep up, and its clock has slowed."

      - alert: CrumpleTickOverruns
        expr: rate(crumple_tick_overruns_total[5m]) / rate(crumple_tick_duration_seconds_count[5m]) > 0.05
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Over 5% of the ticks of session {{ $labels.session }} overrun."

      - alert: CrumpleNoHeadroom
        expr: sum without (session) (crumple_reserved_load_cores) / crumple_max_load_cores > 0.9
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} is about to refuse new sessions."

      - alert: CrumpleSessionFailed
        expr: increase(crumple_session_failures_total[10m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "A session on {{ $labels.instance }} has failed. The journal says why."

      - alert: CrumpleSessionSetAside
        expr: crumple_sessions_set_aside > 0
        labels: { severity: critical }
        annotations:
          summary: "A session waits in the set-aside folder of {{ $labels.instance }}."

      - alert: CrumpleDiskFilling
        expr: predict_linear(crumple_disk_free_bytes[1h], 6 * 3600) < 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "The disk of {{ $labels.instance }} will be full within six hours. Archive or remove logs."

      - alert: CrumpleDiskLow
        expr: crumple_disk_low == 1
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} refuses new sessions, since its disk is nearly full."

      - alert: CrumpleLogFailing
        expr: crumple_log_failed == 1
        labels: { severity: critical }
        annotations:
          summary: "Session {{ $labels.session }} cannot write its log. Check the disk."

      - alert: CrumpleLogLagging
        expr: crumple_log_queued_ticks > 300
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "The disk is behind the log of session {{ $labels.session }}."

      - alert: CrumplePoolNearlyFull
        expr: crumple_pool_used / crumple_pool_size > 0.85
        for: 10m
        labels: { severity: info }
        annotations:
          summary: "Session {{ $labels.session }} is about to retire wreckage to make room."

      - alert: CrumpleSpeedsSaturate
        expr: rate(crumple_saturations_total[5m]) > 1
        for: 5m
        labels: { severity: info }
        annotations:
          summary: "Bodies in session {{ $labels.session }} keep reaching the speed limit."

      - alert: CrumplePacketLoss
        expr: avg_over_time(crumple_worst_loss_ratio[5m]) > 0.2
        for: 10m
        labels: { severity: info }
        annotations:
          summary: "A client of session {{ $labels.session }} loses over a fifth of its packets."

      - alert: CrumpleStructureMismatch
        expr: increase(crumple_structure_mismatches_total[10m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "A client of session {{ $labels.session }} failed a checksum. Keep the log for a bug report."

      - alert: CrumpleTokensRefused
        expr: sum without (reason) (rate(crumple_refusals_total{reason=~"token_.*|wrong_.*"}[5m])) > 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} refuses tokens. Check the issuer's key, clock and address."
