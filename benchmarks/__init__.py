"""Timings of the portal through the interfaces that users call. Run `make benchmark`."""
