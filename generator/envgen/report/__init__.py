"""A run's results for people and for CI: terminal, Markdown, JUnit and HTML."""
