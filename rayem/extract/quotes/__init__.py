"""Who is quoted, saying what. A *tag* is the words that name the source, as in "the mayor said"."""
