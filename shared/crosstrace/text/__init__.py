"""Characters, words and spans: what every stage stands on."""
