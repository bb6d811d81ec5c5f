"""A chat model behind an OpenAI-compatible server, as a parser: `llm:NAME`."""
