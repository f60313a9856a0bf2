"""Model judges and ratings made elsewhere, and how far a judge can be trusted beside people."""
