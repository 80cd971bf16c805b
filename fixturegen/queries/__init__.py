"""Alert rules and dashboards: what each query needs, and which versions serve it."""
