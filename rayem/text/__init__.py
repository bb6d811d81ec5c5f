"""Raw text to tokens, sentences, syntax and EDUs."""
