"""The code behind scripts/difftest and scripts/bench, shared with the side-by-side tests."""
