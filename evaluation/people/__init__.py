"""The people who own chats and give judgements, with an account or without one."""
