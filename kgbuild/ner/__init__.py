"""ScdNER: finding entity spans in a document, and training the model that does it."""
