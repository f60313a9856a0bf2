#!/usr/bin/env python
"""Dialogue Portal's commands. Installed, this is `dialogue-portal`."""

from portal.cli import main

if __name__ == "__main__":
    main()
