"""What changed between versions, and the evidence for it."""
