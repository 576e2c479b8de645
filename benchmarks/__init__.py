"""envgen beside its peers, as ratios from one run. See docs/speed.md."""
