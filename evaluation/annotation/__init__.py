"""People's ratings and corrections of turns."""
