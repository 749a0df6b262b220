"""Learning a scorecard together under differential privacy. docs/privacy.md has the guarantee."""
