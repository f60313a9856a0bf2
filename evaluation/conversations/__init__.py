"""Turns, whether from a chat or from a run, and the bookings made in chats."""
