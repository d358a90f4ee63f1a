"""What every package shares: errors, limits, flags, threads, whole files and stored parts."""
