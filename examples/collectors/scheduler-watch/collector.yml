module: scheduler
command: ["{python}", collectors/scheduler-watch/collect.py, "{url}/metrics"]
