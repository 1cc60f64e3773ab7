"""Plumbing that knows nothing of robots: documents, caches, worker processes and optional extras."""
