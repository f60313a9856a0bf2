"""The tracker that reads any schema and writes what each message means, as one line."""
