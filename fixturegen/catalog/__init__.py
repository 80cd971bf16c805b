"""What each version of a source has, and the evidence for it. Every verdict asks here."""
