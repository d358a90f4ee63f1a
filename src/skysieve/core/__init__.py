"""What every package shares: errors, limits, flags, threads, whole files and stored parts."""

from skysieve.core.caches import ensure_caches

ensure_caches()  # here, since both libraries read their settings as they are imported
