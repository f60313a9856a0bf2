"""Judgements: the one record of what people, and models, say of turns and conversations."""
