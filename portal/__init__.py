"""The site: settings, accounts, pages, the WebSocket, the admin and the commands."""

__version__ = "0.1.0"
