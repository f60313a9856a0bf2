"""One file that holds a whole portal, in either mode.

It is a zip of the database as a SQLite file, the secret key, and the `checkpoints` folder. The
database records its own migrations, so a later version can bring it up to date.
"""
