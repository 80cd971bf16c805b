groups:
  - name: scheduler
    rules:
      - alert: PodsArePending
        expr: scheduler_pending_pods{queue="unschedulable"} > 0
      - alert: SchedulerCacheIsLarge
        expr: scheduler_scheduler_cache_size{type="pods"} > 10000
