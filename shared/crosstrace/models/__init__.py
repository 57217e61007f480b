"""The encoder, the lexicon and the classifier: fetching, preparing and loading them."""
