"""Language models behind a server, in each role: agent, tracker, policy and responder."""
