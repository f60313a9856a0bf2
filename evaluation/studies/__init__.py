"""Human evaluation: designing a study, handing out its items, and what comes of the answers."""
