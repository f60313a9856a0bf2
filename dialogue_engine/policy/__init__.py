"""What the system does next: rules, or a neural choice that the table makes true."""
