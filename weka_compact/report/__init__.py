"""Pages of text, tables and plots, rendered as HTML, Markdown and LaTeX."""
