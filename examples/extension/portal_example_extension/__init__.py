"""An example of extending Dialogue Portal from another package."""
