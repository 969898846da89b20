"""Papers spread over workers: child processes here, or actors on a Ray cluster. `team` is the way in."""
