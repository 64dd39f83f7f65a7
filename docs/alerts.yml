# Example rules for Prometheus, for a scrape job named shoal. Check changes with: promtool check rules alerts.yml
groups:
  - name: shoal
    rules:
      - alert: ShoalNodeDown
        expr: up{job="shoal"} == 0
        for: 2m
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes. The others do its work."
      - alert: ShoalNodeUnreachable
        expr: shoal_cluster_known_nodes > shoal_cluster_live_nodes
        for: 3m
        annotations:
          summary: "{{ $labels.instance }} cannot reach a node that is running. Check the network and --advertise."
      - alert: ShoalVersionsDiffer
        expr: count(count by (version) (shoal_build_info)) > 1
        for: 1h
        annotations:
          summary: An upgrade is unfinished, and nodes of different versions share no queries.
      - alert: ShoalStoreFailing
        expr: sum by (instance) (rate(shoal_store_failures_total[5m])) > 0
        for: 10m
        annotations:
          summary: "Requests from {{ $labels.instance }} to the store are failing."
      - alert: ShoalInternalErrors
        expr: increase(shoal_query_errors_total{code=~"XX.*"}[1h]) > 0
        annotations:
          summary: "A bug or damaged data ({{ $labels.code }}). The log of {{ $labels.instance }} has the query's id."
      - alert: ShoalOutOfResources
        expr: increase(shoal_query_errors_total{code=~"53.*"}[15m]) > 3
        annotations:
          summary: "Statements on {{ $labels.instance }} lack memory or disk ({{ $labels.code }})."
      - alert: ShoalQueriesQueue
        expr: min_over_time(shoal_queries_queued[10m]) > 0
        annotations:
          summary: "Queries have been waiting on {{ $labels.instance }} for ten minutes. It needs more memory, or a workload group higher limits."
      - alert: ShoalQueriesRetried
        expr: rate(shoal_query_retries_total[5m]) > 0
        for: 15m
        annotations:
          summary: "Queries on {{ $labels.instance }} keep losing nodes."
      - alert: ShoalUpkeepFailing
        expr: increase(shoal_compaction_failures_total[1h]) + increase(shoal_cleanup_failures_total[1h]) > 3
        annotations:
          summary: "Compaction or clean-up is failing on {{ $labels.instance }}, so the store grows."
      - alert: ShoalSubscriptionBehind
        expr: shoal_subscription_lag_seconds > 60 or shoal_subscription_failed > 0
        for: 5m
        annotations:
          summary: "A subscription on {{ $labels.instance }} is failing or far behind. See system.subscriptions."
      - alert: ShoalSourceRetainsWAL
        expr: shoal_subscription_retained_bytes > 5e9
        annotations:
          summary: "A PostgreSQL server keeps over 5 GB of WAL for a subscription. Mend, enable or drop that before its disk is full."
