"""From labelled rows and unlabelled papers to an extractor folder. `building` has the whole recipe."""
