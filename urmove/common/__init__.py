"""What every other part uses: arrays, the clock, geometry, ids, caches and background work."""
