"""Pages. They translate requests; the services do the work."""
