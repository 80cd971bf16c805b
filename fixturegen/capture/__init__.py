"""A live capture: the plan, the workload, and the scrapes of a running cluster."""
