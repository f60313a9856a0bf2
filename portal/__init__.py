"""The site: settings, accounts, pages, the WebSocket, the admin and the commands."""
